// These ignore request interception and proxies. Our jail stops them, and another browser has none.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
  delete globalThis[name];
}
