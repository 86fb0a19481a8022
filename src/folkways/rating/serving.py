"""Listen, say where, and serve a study until interrupted."""

import re
import socket
import sys
import threading
from contextlib import suppress

import segno
import uvicorn
from fastapi import FastAPI

from folkways.core.errors import InputError
from folkways.rating.site import make_site
from folkways.rating.study import Study

EVERYWHERE = "0.0.0.0"
LOOPBACK = "127.0.0.1"
_EVERYWHERE_IPV6 = "::"
_BACKLOG = 1024
# An address that is reserved for documentation, with the discard port.
_OUTSIDE = ("192.0.2.1", 9)


def serve(study: Study, host: str, port: int, public_url: str | None) -> None:
    """Print the study's links, and serve it until interrupted."""
    if public_url and not re.fullmatch(r"https?://[^/?#\s]+(/[\w.~-]+)*/?", public_url, re.ASCII):
        raise InputError(
            "--public-url is an address such as https://study.example.org or "
            "https://example.org/study."
        )
    site = make_site(study, public_url)
    with _listen(host, port) as listener:
        bound_port = listener.getsockname()[1]
        address = public_url or f"http://{_host_in_links(host)}:{bound_port}"
        site.state.address = address.rstrip("/")
        _announce(study, site.state.address, is_private=host == LOOPBACK and not public_url)
        _run(site, listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run(site: FastAPI, listener: socket.socket) -> None:
    # There is no access log, because every address holds a secret.
    config = uvicorn.Config(site, log_level="error", access_log=False, timeout_graceful_shutdown=2)
    server = uvicorn.Server(config)
    # A notebook's main thread has an event loop already, so the server gets a thread of its own.
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(timeout=0.5)
    finally:
        server.should_exit = True
        thread.join(timeout=5)


def _host_in_links(host: str) -> str:
    if host in (EVERYWHERE, _EVERYWHERE_IPV6):
        return _own_address()
    return f"[{host}]" if ":" in host else host


def _announce(study: Study, address: str, is_private: bool) -> None:
    invitation = f"{address}/join/{study.settings.invitation}"
    print(f"Invitation, for raters: {invitation}")
    print(f"Organiser, for you alone: {address}/organiser/{study.settings.secret}")
    segno.make(invitation).terminal(compact=True)
    if is_private:
        print("Only this computer can open these links. For phones on your network, add --lan.")
    print("Stop with Ctrl-C. The links stay the same next time.")
    sys.stdout.flush()


def _own_address() -> str:
    """Find this computer's address on its network."""
    # Connecting a UDP socket sends nothing. It only picks the interface that leads outward.
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(_OUTSIDE)
        return str(probe.getsockname()[0])
    return socket.gethostname()
