// Removes the APIs that bypass request interception and proxies, in a browser without our jail.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
  delete globalThis[name];
}
