export { launchBrowser, openTab, type Tab } from "./browser.js";
export { FakeClock } from "./clock.js";
export { ADMIN_TOKEN, Cluster, type ClusterOptions } from "./cluster.js";
export { buildPath, eventually, freePort, sourcePath } from "./environment.js";
export { Key, MockProvider, type ProviderOptions } from "./mock-provider.js";
export { Proxy, type ProxyOptions } from "./proxy.js";
export { Random } from "./random.js";
export { SlowLink, type SlowLinkOptions } from "./slow-link.js";
