// Unbundled, lodash-es is some 600 modules: the number of requests that a large app makes in dev.
export default { optimizeDeps: { exclude: ["lodash-es"] } };
