"""Let the OpenAI SDK work out a call's address and headers once, for many calls.

They are the same each time, and working them out costs almost as much as sending the call.
"""

from typing import Any

import httpx2
import openai


class PreparedCall:
    """A POST as the SDK would send it, but for its body."""

    def __init__(self, client: openai.OpenAI, path: str, options: openai.RequestOptions) -> None:
        # The SDK has no public way to build a request, so it sends one to a stand-in.
        stand_in = httpx2.MockTransport(lambda _: httpx2.Response(200))
        no_auth = httpx2.Auth()  # a password in the address is added when the call is sent
        with httpx2.Client(transport=stand_in, auth=no_auth, trust_env=False) as http:
            offline = client.with_options(http_client=http)
            response = offline.post(path, cast_to=httpx2.Response, body={}, options=options)
        self._url = response.request.url
        self._headers = response.request.headers
        self._timeout = response.request.extensions["timeout"]
        del self._headers["Content-Length"]

    def send(self, http: httpx2.Client, body: dict[str, Any]) -> httpx2.Response:
        # `http.post` would merge the client's default headers into these again, which is slow.
        request = httpx2.Request(
            "POST",
            self._url,
            headers=self._headers,
            cookies=http.cookies,
            json=body,
            extensions={"timeout": self._timeout},
        )
        return http.send(request)
