// An ordinary Firefox, driven over WebDriver BiDi. It asks nothing of any server but the test's own.
//
// Playwright, which drives Chromium, sends commands that Firefox's extended support release does not know.

import puppeteer from "puppeteer-core";

const extraPrefsFirefox = {
  "dom.events.testing.asyncClipboard": true,
  // The page has a numeric address. With these two, a service that the list below misses reaches nothing.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "app.normandy.enabled": false,
  "app.update.auto": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.search.update": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
};

export function launchFirefox() {
  const executablePath = process.env.FIREFOX;
  if (!executablePath) throw new Error("Name Firefox's program in FIREFOX, as `cargo xtask test` does.");
  // A release build ignores `services.settings.server` without the first variable.
  const env = { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1", MOZ_CRASHREPORTER_DISABLE: "1" };
  const defaultViewport = { width: 1440, height: 900 };
  return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, env, defaultViewport });
}
