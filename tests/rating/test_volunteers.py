"""A volunteer is never locked out, doubled or made to type again."""

import http.client
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from support.pictures import write_photos
from support.studies import Visitor, pairs, served

import folkways

pytestmark = pytest.mark.slow


@pytest.fixture
def proxy(tmp_path):
    """An HTTPS reverse proxy on loopback, for the port `upstream`. It takes off /study."""

    class Forward(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/study/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {name: text for name, text in self.headers.items() if name != "Host"}
            upstream = http.client.HTTPConnection("127.0.0.1", server.upstream)
            upstream.request(self.command, self.path.removeprefix("/study"), body, headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())
            return upstream.close()

        def do_POST(self):
            self.do_GET()

    pem = tmp_path / "proxy.pem"
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def look(page, name):
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_a_volunteers_day_behind_an_https_proxy(browser, proxy, tmp_path):
    folkways.build("vqa", write_photos(tmp_path / "p", 1), country="Peru", out=tmp_path / "d")
    folkways.rate("new", tmp_path / "study", task="vqa", data=tmp_path / "d")
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as free:
        proxy.upstream = free.server_port
    public = f"https://127.0.0.1:{proxy.server_port}/study"
    phone = {"viewport": {"width": 360, "height": 740}, "ignore_https_errors": True}
    page, second = browser.new_page(**phone), browser.new_page(**phone)
    with served(tmp_path / "study", proxy.upstream, options=["--public-url", public]) as site:
        page.goto(site.invitation)
        page.check("[name=consent]")
        page.get_by_text("中文").click()
        page.check("[value=Peru]")
        page.get_by_role("button", name="开始").click()
        page.fill("[name=question]", "¿Qué té es este?")
        page.fill("[name=answer]", "té")
        own_link, code = page.inner_text(".own a"), page.inner_text(".own b")
        assert own_link == page.url
        assert page.evaluate("document.images[0].decode().then(() => true)")
        assert {(one["secure"], one["path"]) for one in page.context.cookies()} == {
            (True, "/study/join")
        }
        page.get_by_text("Español").click()
        page.get_by_role("button", name="Guardar").click()
        assert "no debe contener" in page.inner_text("#question-fault")
        look(page, "doubt")
        page.get_by_role("button", name="Guardar").click()
        page.wait_for_selector("[role=status]")

        second.goto(site.invitation)
        second.get_by_text("Go on where you left off").click()
        second.fill("[name=code]", code)
        look(second, "back")
        second.press("[name=code]", "Enter")
        second.wait_for_url(own_link)
        second.goto(site.organiser)
        assert "New raters to invite, at least: 3" in second.inner_text("main")
        look(second, "organiser")
        second.get_by_role("button", name="End the study").click()
        second.get_by_text("All items").click()
        assert "the study ended before" in second.inner_text(".card")
        assert "¿Qué té es este?" in second.inner_text(".card")

        direct = f"http://127.0.0.1:{proxy.upstream}{httpx.URL(own_link).path}/withdraw"
        foreign = {"sec-fetch-site": "cross-site"}
        assert (
            httpx.post(direct, data={"sure": "on"}, headers=foreign, trust_env=False).status_code
            == 403
        )
        page.get_by_text("Retirarse del estudio").click()
        page.check("[name=sure]")
        look(page, "leave")
        page.click("main button")
        page.get_by_text("English").click()
        page.get_by_text("You have withdrawn").wait_for()
        page.goto(site.invitation)
        assert "You have withdrawn" in page.inner_text("main")

        second.get_by_text("Withdraw").click()
        second.get_by_text("Pictures and clips: 1").wait_for()
        look(second, "withdraw")
        second.get_by_role("button", name="Withdraw").dblclick()
        second.wait_for_url("**/items*")


def test_a_paid_participant_gets_in_and_gets_the_code_when_it_is_due(tmp_path):
    data = pairs(tmp_path / "d", 2, gold=1, countries=("Japan", "Peru"))
    paid = {"per_rater": 3, "completion_code": "C0DE"}
    folkways.rate("new", tmp_path / "study", task="norms", data=data, **paid)
    with served(tmp_path / "study") as site:
        mistaken = Visitor(site, "Peru", "?PROLIFIC_PID=a")
        assert Visitor(site, "Peru", "?PROLIFIC_PID=a").link == mistaken.link
        mistaken.http.post(f"{mistaken.link}/culture", data={"culture": "Japan"})
        assert "Norm Japan" in mistaken.reload().text

        unsure = Visitor(site, "Peru")
        unsure.judge_pair()
        while unsure.unit:
            unsure.send(action="skip")
        assert "Item 1 / 3" in unsure.http.post(f"{unsure.link}/skipped").text

        holders = [Visitor(site) for _ in range(3)]
        for rater in (*holders, mistaken):
            rater.judge_pair()
        mistaken.judge_pair()
        assert (mistaken.unit, "C0DE" in mistaken.text) == (None, False)
        for rater in holders:
            while rater.unit:
                rater.judge_pair()
        late = Visitor(site)
        late.judge_pair()
        assert "C0DE" in late.text
        assert "C0DE" in mistaken.reload().text

        failed = Visitor(site)
        failed.judge_pair(rightly=False)
        again = {"url": site.invitation, "data": {"culture": "Peru", "consent": "on"}}
        assert "the study ends here" in failed.http.post(**again).text
        for _ in range(2):
            assert failed.http.post(
                f"{site.organiser}/withdraw", data={"rater": failed.name}
            ).is_success
        assert failed.http.post(**again).status_code == 409

        twice = again["data"] | {"visit": "one page"}
        taps = [httpx.post(site.invitation, data=twice, trust_env=False) for _ in range(2)]
        assert taps[0].headers["location"] == taps[1].headers["location"]
