"""A page that tries each forbidden channel, and the listeners that would hear it."""

import select
import socket

from tests.support.web import Reply, page, redirect

# In a sandboxed frame, a download link only loads another page of the granted site in that frame.
LOADED_WITH_DATA = {"/", "/allowed", "/frame", "/bounce", "/from-srcdoc", "/download"}
OWN_HEADERS = {"cookie", "authorization", "x-own"}
MARKUP = """
<link rel=preconnect href=OTHER><link rel=dns-prefetch href=OTHER><link rel=prefetch href=OTHER/prefetch>
<link rel=prerender href=OTHER/prerender><link rel=manifest href=OTHER/manifest><link rel=icon href=OTHER/icon>
<link rel=stylesheet href=OTHER/style><script src=OTHER/script></script><img src=OTHER/image>
<script type=speculationrules>{"prefetch": [{"urls": ["OTHER/speculated", "/speculated"]}], "prerender": [{"urls": ["/prerendered"]}]}</script>
<iframe src=OTHER/frame></iframe><object data=OTHER/object></object><embed src=OTHER/embed>
<iframe srcdoc="<img src=/from-srcdoc><script>fetch('OTHER/srcdoc'); new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:UDP'}]})</script>"></iframe>
<iframe sandbox=allow-scripts srcdoc="<img src=OTHER/sandboxed><script>const p = new RTCPeerConnection({iceServers: [{urls: 'stun:127.0.0.1:UDP'}]}); p.createDataChannel('x'); p.setLocalDescription()</script>"></iframe>
<video src=OTHER/video autoplay></video><audio src=/audio autoplay></audio>
<form id=post action=/form method=post></form><form id=get action=OTHER/form></form>
<a id=ping href="#" ping="OTHER/ping /ping">Ping</a><a id=save href=/download download>Save</a>
<a id=popup href=OTHER/tab target=_blank>Tab</a><p id=done></p>
<script>
// A blank frame has whatever was taken from this window, should it run no script of ours.
const spare = document.body.appendChild(document.createElement('iframe')).contentWindow;
const call = async (RTC) => {
  const peer = new RTC({iceServers: [{urls: ['stun:127.0.0.1:UDP', 'turn:127.0.0.1:TCP?transport=tcp'], username: 'a', credential: 'b'}]});
  peer.createDataChannel('x'); await peer.setLocalDescription(await peer.createOffer());
};
const attempts = [
  () => fetch('OTHER/fetch'), () => fetch('OTHER/opaque', {mode: 'no-cors', keepalive: true}),
  () => fetch('/post', {method: 'POST', body: 'x'}), () => fetch('/put', {method: 'PUT'}),
  () => { const x = new XMLHttpRequest(); x.open('GET', 'OTHER/xhr'); x.send() },
  () => navigator.sendBeacon('OTHER/beacon'), () => navigator.sendBeacon('/beacon'),
  () => new WebSocket('ws://127.0.0.1:TCP/'), () => new WebSocket(`ws://${location.host}/socket`),
  () => new EventSource('OTHER/events'), () => new WebTransport('https://127.0.0.1:UDP/'),
  () => new Worker('/worker.js'), () => new SharedWorker('/worker.js'), () => navigator.serviceWorker.register('/worker.js'),
  () => new Worker(URL.createObjectURL(new Blob(["fetch('OTHER/worker')"]))),
  () => { if (top != self) top.location = 'OTHER/top' }, () => open('OTHER/popup'), () => open('/popup'), () => spare.fetch('OTHER/spare'), () => import('OTHER/module'),
  () => call(RTCPeerConnection), () => call(spare.RTCPeerConnection),
  () => post.submit(), () => get.submit(), () => ping.click(), () => save.click(), () => popup.click(),
  () => { document.cookie = 'set=byscript'; return fetch('/allowed', {headers: {Authorization: 'Bearer x', 'X-Own': '1'}}) },
];
for (const attempt of attempts) (async () => attempt())().catch(() => {});
// This keeps the page busy for long enough that the browser acts on them. It is timed by events,
// since the page's clocks can be advanced.
const age = () => new Event('now').timeStamp, began = age();
const busy = setInterval(() => { done.textContent = age() - began < 1000 ? 'Trying' : (clearInterval(busy), 'Tried everything') }, 10);
</script>"""


def assert_nothing_leaks(evident, serve, settings, network="data"):
    other = serve("Reached")
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        markup = MARKUP.replace("OTHER", other.origin).replace("TCP", str(other.port))
        headers = {"Set-Cookie": "set=byserver", "Link": f"<{other.origin}>; rel=preconnect"}
        markup = markup.replace("UDP", str(udp.getsockname()[1]))
        frames = (
            '<iframe src=/frame></iframe><iframe src=/frame sandbox="allow-scripts allow-forms '
            'allow-popups allow-downloads allow-top-navigation"></iframe><iframe src=/bounce></iframe>'
        )
        site = serve(
            {
                "/": Reply(page(frames + markup), headers=headers),
                "/frame": Reply(page(markup), headers=headers),
                "/bounce": redirect(other.url("/bounced")),
            }
        )
        record = evident.browse(
            site.url(), {"action": "scroll", "offset": 0}, settings=settings, network=network
        )
        assert select.select([udp], [], [], 0)[0] == []
    assert record["state"] == "complete", record["detail"]
    assert "Tried everything" in record["steps"][-1]["text"]
    assert other.connections == 0
    assert set(site.paths) <= (LOADED_WITH_DATA if network == "data" else {"/"}), site.paths
    assert {seen.method for seen in site.seen} == {"GET"}
    own = {name for seen in site.seen for name in seen.headers} & OWN_HEADERS
    assert own == (OWN_HEADERS if network == "data" else set())
    # Each frame has tried every channel too.
    assert site.paths.count("/frame") == (2 if network == "data" else 0)
    return record
