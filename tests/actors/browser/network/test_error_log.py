"""How a page's uncaught exceptions are recorded."""

from tests.support.web import Reply, page

THROWN = {
    "null.price": "TypeError: Cannot read properties of null (reading 'price')",
    "throw 'Sold out: try later'": "Sold out: try later",
    "throw Object.assign(new Error('no key'), {name: 'ShopError'})": "ShopError: no key",
    "Promise.reject(new RangeError('too many'))": "RangeError: too many",
    "throw new Error('half \\ud800 a pair')": "Error: half ? a pair",
    "throw null": "null",
    "throw undefined": "undefined",
    "throw Error('long\\n    at http://a.test/\\ud800.js:' + '9'.repeat(5000) + ':1')": "Error: long",
    "let let": "SyntaxError: let is disallowed as a lexically bound name",
}


def test_each_has_its_message_and_the_script_that_threw_it(evident, serve):
    scripts = {f"/{n}.js": Reply(code, type="text/javascript") for n, code in enumerate(THROWN)}
    tags = "".join(f"<script src={path}></script>" for path in scripts)
    site = serve({"/": page(f"<h1>Plans</h1><p>Pro costs $29 a month.</p>{tags}"), **scripts})
    errors = evident.look(site.url())["errors"]
    assert {each["message"]: each["place"].rsplit(":", 2)[0] for each in errors} == dict(
        zip(THROWN.values(), map(site.url, scripts), strict=True)
    )
