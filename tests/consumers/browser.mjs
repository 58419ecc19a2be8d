// Headless browsers, from the PATH, with their own traffic turned off.
import { execFileSync } from 'node:child_process';

const pathOf = (command) => execFileSync('sh', ['-c', `command -v ${command}`], { encoding: 'utf8' }).trim();

const chromiumOptions = () => ({
  executablePath: pathOf('chromium'),
  args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run', '--disable-quic', '--no-sandbox'],
});

const firefoxOptions = () => ({
  browser: 'firefox',
  executablePath: pathOf('firefox-esr'),
  extraPrefsFirefox: { 'network.dns.disabled': true, 'network.proxy.type': 0, 'network.captive-portal-service.enabled': false, 'network.connectivity-service.enabled': false },
});

export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  return chromium.launch(chromiumOptions());
}

/** Playwright needs a Firefox of its own making. Puppeteer drives the distribution's, by WebDriver BiDi. */
export async function launchByPuppeteer(name) {
  const { launch } = await import('puppeteer-core');
  return launch(name === 'firefox' ? firefoxOptions() : chromiumOptions());
}
