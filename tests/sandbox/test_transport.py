"""The transport on real loopback sockets. DNS and dialling are scripted, and record their use."""

import gzip
import zlib
from contextlib import aclosing, asynccontextmanager
from datetime import datetime
from functools import partial
from types import SimpleNamespace

import anyio
import brotli
import pytest
import trustme

from evident.actors.resolver.messages import build_host_resolver
from evident.actors.resolver.resolver import resolver
from evident.actors.runtime.actor import Actor
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Problem
from evident.sandbox.decompress import zstd
from evident.sandbox.grant import FOLDER_ORIGIN, Grant
from evident.sandbox.transport import Transport
from tests.support.scripted_network import scripted
from tests.support.web import Reply

pytestmark = pytest.mark.anyio
PUBLIC = "93.184.216.34"

NOT_PUBLIC = {
    "loopback": ["127.0.0.1", "127.8.9.1", "::1"],
    "unspecified": ["0.0.0.0", "0.1.2.3", "::"],
    "private": ["10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "fd00:ec2::254"],
    "link-local": ["169.254.169.254", "fe80::1"],
    "carrier-grade NAT": ["100.64.0.1", "100.100.100.200"],
    "multicast": ["224.0.0.1", "239.255.255.250", "ff02::1"],
    "reserved": [
        "192.0.0.192",
        "192.0.2.1",
        "203.0.113.9",
        "240.0.0.1",
        "255.255.255.255",
        "2001:db8::1",
        "fec0::1",
        "100::1",
    ],
    "embedded in IPv6": [
        "::ffff:10.0.0.1",
        "::ffff:8.8.8.8",
        "::127.0.0.1",
        "64:ff9b::a00:1",
        "64:ff9b::7f00:1",
        "2002:a00:1::",
        "2001::a00:1",
    ],
}
ADDRESSES = [(kind, address) for kind, addresses in NOT_PUBLIC.items() for address in addresses]


@asynccontextmanager
async def transport_for(internet, body_bytes=10_000_000, **grant):
    network = scripted(internet.folder)
    granted = Grant(**{"local": False, "origins": frozenset({"https://shop.example"}), **grant})
    budget = Budget(Amounts(requests=20, body_bytes=body_bytes))
    names = Actor("resolver", partial(resolver, network.lookup))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(names.supervise)
        async with aclosing(
            Transport(granted, budget, build_host_resolver(names, "run", granted), network)
        ) as transport:
            yield transport
        tasks.cancel_scope.cancel()


async def get(transport, url, need="asset", accept="*/*"):
    """Returns the response, or the problem."""
    try:
        return await transport.fetch(
            parse(url), need, kind="test", headers={"accept": accept}, max_bytes=100_000
        )
    except Problem as problem:
        return problem


@pytest.fixture
def shop(internet, serve):
    def start(routes, **options):
        site = serve(routes, tls=internet.tls("shop.example", **options))
        internet.name("shop.example", [PUBLIC])
        internet.route(PUBLIC, site.port)
        return site

    return start


@pytest.mark.parametrize(("kind", "address"), ADDRESSES)
async def test_an_address_that_is_not_public_is_never_dialled(internet, kind, address):
    internet.name("alone.example", [address])
    internet.name("mixed.example", [PUBLIC, address])
    literal = f"[{address}]" if ":" in address else address
    async with transport_for(internet) as transport:
        alone, mixed, typed = [
            await get(transport, f"https://{h}/")
            for h in ("alone.example", "mixed.example", literal)
        ]
    assert kind in alone.detail
    assert alone.state == mixed.state == typed.state == "policy_stop"
    assert internet.dials == []


@pytest.mark.parametrize(
    "host",
    [
        "2130706433",
        "0x7f.1",
        "0177.0.0.1",
        "127.1",
        "0xa.0.0.1",
        "012.1",
        "2852039166",
        "１０.0.0.1",
        "%31%30.0.0.1",
        "localhost",
        "a.localhost",
        "localhost.",
    ],
)
async def test_an_unusual_spelling_of_an_address_is_judged_as_that_address(internet, host):
    async with transport_for(internet) as transport:
        assert (await get(transport, f"https://{host}/")).state == "policy_stop"
    assert internet.dials == internet.lookups == []


@pytest.mark.parametrize(
    ("url", "need", "grant", "code"),
    [
        ("http://shop.example/", "page", {}, "https_only"),
        ("https://shop.example:8443/", "asset", {}, "https_only"),
        ("https://other.example/", "page", {}, "origin_not_granted"),
        ("https://a:b@shop.example/", "page", {}, "credentials_in_url"),
        ("https://shop.example/", "page", {"offline": True}, "offline"),
        ("https://cdn.example/", "asset", {"offline": True, "local": True}, "offline"),
        ("https://shop.example/", "page", {"local": True}, "public_from_local"),
        (
            "http://localhost:3000/",
            "asset",
            {"origins": frozenset({"http://localhost:3000"})},
            "local_from_public",
        ),
        (
            "http://localhost:3001/",
            "asset",
            {"local": True, "origins": frozenset({"http://localhost:3000"})},
            "origin_not_granted",
        ),
    ],
)
async def test_what_a_grant_forbids_is_refused_before_any_lookup(internet, url, need, grant, code):
    async with transport_for(internet, **grant) as transport:
        assert (await get(transport, url, need)).code == code
        assert [request.outcome for request in transport.log.traffic.requests] == ["refused"]
    assert internet.dials == internet.lookups == []


async def test_a_host_is_looked_up_once_so_a_changed_answer_is_never_used(internet, shop):
    site = shop({"/": Reply("Hello", headers={"Connection": "close", "Set-Cookie": "a=1"})})
    internet.name("shop.example", [PUBLIC], ["10.0.0.1"])
    async with transport_for(internet) as transport:
        responses = [await get(transport, "https://shop.example/") for _ in range(2)]
    assert [(r.body, r.peer, r.header("set-cookie")) for r in responses] == [
        (b"Hello", PUBLIC, "")
    ] * 2
    assert (internet.lookups, internet.dials) == (["shop.example"], [f"{PUBLIC}:443"] * 2)
    assert site.seen[0].headers["host"] == "shop.example"


async def test_connections_are_reused_and_a_dead_address_is_passed_over(internet, shop):
    site = shop({"/": "Hello"})
    internet.name("shop.example", ["2606:2800:220:1::1", PUBLIC])
    async with transport_for(internet) as transport:
        assert [(await get(transport, "https://shop.example/")).status for _ in range(3)] == [
            200
        ] * 3
    assert site.connections == 1


async def test_a_vpns_fake_addresses_need_the_setting_that_the_refusal_names(internet, shop):
    internet.route("198.18.0.7", shop({"/": "Hello"}).port)
    internet.name("shop.example", ["198.18.0.7"])
    async with transport_for(internet) as transport:
        assert "allow_fake_ip_dns" in (await get(transport, "https://shop.example/")).detail
    async with transport_for(internet, allow_fake_ip_dns=True) as transport:
        assert (await get(transport, "https://shop.example/")).body == b"Hello"
        assert (await get(transport, "https://198.18.0.7/")).code == "address_not_public"


async def test_a_certificate_must_be_trusted_and_for_that_name(internet, shop):
    site = shop({"/": "Hello"})
    internet.name("other.example", [PUBLIC])
    async with transport_for(internet) as transport:
        assert "mismatch" in (await get(transport, "https://other.example/")).detail
        untrusted = shop({"/": "Hello"}, authority=trustme.CA())
        assert (await get(transport, "https://shop.example/")).code == "bad_certificate"
    assert site.seen == untrusted.seen == []


async def test_an_expired_certificate_is_told_from_a_missing_intermediate(internet, shop):
    intermediate = internet.authority.create_child_ca()
    without_chain = intermediate.issue_cert("shop.example")
    del without_chain.cert_chain_pems[1:]
    without_chain.private_key_and_cert_chain_pem = trustme.Blob(
        without_chain.private_key_pem.bytes() + without_chain.cert_chain_pems[0].bytes()
    )
    expired = internet.authority.issue_cert("shop.example", not_after=datetime(2020, 1, 1))
    for certificate, said in ((without_chain, "send its full chain"), (expired, "expired; renew")):
        shop({"/": "Hello"}, authority=SimpleNamespace(issue_cert=lambda _, it=certificate: it))
        async with transport_for(internet) as transport:
            assert said in (await get(transport, "https://shop.example/")).detail


async def test_a_dns64_answer_is_judged_by_the_address_inside_it(internet, shop):
    internet.route("64:ff9b::5db8:d822", shop({"/": "Hello"}).port)
    internet.name("shop.example", ["64:ff9b::5db8:d822"])
    async with transport_for(internet) as transport:
        assert (await get(transport, "https://shop.example/")).body == b"Hello"


def raw_deflate(data):
    return zlib.compress(data, wbits=-15)


ENCODINGS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", raw_deflate),
    ("br", partial(brotli.compress, quality=1)),
    ("zstd", lambda data: zstd.compress(data[:5]) + zstd.compress(data[5:])),
    ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
]


@pytest.mark.parametrize(("name", "encode"), ENCODINGS)
async def test_bodies_are_decoded_and_limits_count_decoded_bytes(internet, shop, name, encode):
    headers = {"Content-Encoding": name}
    shop(
        {
            "/": Reply(encode(b"Hello, buyer" * 50), headers=headers, chunked=True),
            "/bomb": Reply(encode(b"\0" * 30_000_000), headers=headers),
            "/broken": Reply(b"\x1f\x8bnot what it says" * 9, headers=headers),
        }
    )
    async with transport_for(internet) as transport:
        assert (await get(transport, "https://shop.example/")).body == b"Hello, buyer" * 50
        assert (await get(transport, "https://shop.example/bomb")).code == "response_too_large"
        assert (await get(transport, "https://shop.example/broken")).code == "bad_encoding"


async def test_headers_and_the_runs_bytes_are_bounded(internet, shop):
    shop({"/": "x" * 600, "/heavy": Reply(headers={"X-Big": "x" * 270_000})})
    async with transport_for(internet, body_bytes=1000) as transport:
        assert (await get(transport, "https://shop.example/heavy")).code == "headers_too_large"
        assert (await get(transport, "https://shop.example/")).status == 200
        assert (await get(transport, "https://shop.example/")).code == "body_bytes_exhausted"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", b"<script>app"),
        ("/about", b"about"),
        ("/docs/", b"docs"),
        ("/docs", 308),
        ("/caf%C3%A9.html", b"cafe"),
        ("/app/settings", b"<script>app"),
        ("/missing.html", 404),
        ("/../outside.txt", 404),
        ("/" + "n" * 300 + ".html", 404),
        ("/.env", "outside_folder"),
        ("/.git/config", "outside_folder"),
        ("/%2e%2e%2foutside.txt", "outside_folder"),
        ("/docs%2f..%2f.env", "outside_folder"),
        ("/escape.txt", "outside_folder"),
        ("/alias.txt", "outside_folder"),
        ("/a%00b", "outside_folder"),
    ],
)
async def test_a_folder_is_served_as_a_static_host_would_and_nothing_outside_it(
    internet, tmp_path, path, expected
):
    root = tmp_path / "site"
    files = {
        "index.html": "<script>app",
        "about.html": "about",
        "docs/index.html": "docs",
        "café.html": "cafe",
        ".env": "secret",
        ".git/config": "secret",
        "../outside.txt": "secret",
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    (root / "escape.txt").symlink_to(tmp_path / "outside.txt")
    (root / "alias.txt").symlink_to(root / ".env")
    async with transport_for(
        internet, local=True, origins=frozenset({FOLDER_ORIGIN}), folder=str(root)
    ) as transport:
        answer = await get(transport, FOLDER_ORIGIN + path, "page", accept="text/html")
    assert getattr(answer, {bytes: "body", int: "status", str: "code"}[type(expected)]) == expected
    assert internet.dials == []
