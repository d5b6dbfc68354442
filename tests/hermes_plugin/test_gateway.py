"""What the plugin does inside a gateway, which has one event loop and may serve many profiles."""

import threading

from tests.support.web import page

PLAY = """
import asyncio, os, urllib.request
from agent import secret_scope
async def main():
    scanning = asyncio.create_task(slash(f"observe {site}/ --contains Shop"))
    await asyncio.to_thread(urllib.request.urlopen, f"{site}/wait")
    urllib.request.urlopen(f"{site}/release")  # The loop gets here only if it is free.
    return await scanning
os.environ["SHOP_TOKEN"] = "of-another-profile"
secret_scope.set_multiplex_active(True)
seen["unscoped"] = slash(f"observe {site}/unscoped --contains Shop")
secret_scope.set_secret_scope({"SHOP_TOKEN": "of-this-profile"})
seen["reply"] = asyncio.run(main())
"""


def test_a_slash_command_leaves_the_loop_free_and_uses_only_its_profiles_secrets(profile, serve):
    arrived, released, in_time = threading.Event(), threading.Event(), []

    def held(_):
        arrived.set()
        in_time.append(released.wait(10))
        return page("<h1>Shop</h1>", "Shop")

    site = serve(
        {
            "/": held,
            "/unscoped": page("<h1>Shop</h1>", "Shop"),
            "/wait": lambda _: page(str(arrived.wait(30))),
            "/release": lambda _: page(str(released.set())),
        }
    )
    work = profile()
    headers = f'{{"{site.origin}": {{"X-Token": "SHOP_TOKEN"}}}}'
    assert work.evident("config", "set", "origin_headers", headers)["state"] == "complete"

    seen = work.probe(f"(seen := {{}}, site := {site.origin!r}, exec({PLAY!r}, globals()))[0]")

    assert in_time == [True], seen
    tokens = {request.headers.get("x-token") for request in site.seen}
    assert tokens == {"of-this-profile", None}
