import pytest
from support.batch_server import BatchServer

import folkways
from folkways.engine.batches import courier


@pytest.fixture(autouse=True)
def pace(monkeypatch):
    """Makes every wait short. Call it to set other parts of the pace."""

    def change(**changes):
        quick = {"first_pause": 0.001, "longest_pause": 0.01, "grace": 0.05}
        monkeypatch.setattr(courier, "PACE", courier.Pace(**quick | changes))

    change()
    return change


@pytest.fixture(params=["openai", "azure", "anthropic"])
def service(request):
    if request.param == "anthropic":
        pytest.importorskip("anthropic", reason="install folkways[anthropic]")
    server = BatchServer(request.param)
    yield server
    server.stop()


@pytest.fixture
def run(service, data, out):
    def run(**options):
        given = {"model": f"{service.provider}/m", "base_url": service.url, "out": out}
        return folkways.run("vqa", data, **given | {"batch_api": True} | options)

    return run
