// Headless Chromium, driven through its DevTools pipe.
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');

const SWITCHES = ['--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic',
  '--no-first-run', '--disable-background-networking', '--disable-component-update',
  '--disable-sync', '--disable-dev-shm-usage', '--hide-scrollbars'];

class Browser {
  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'cpudwell-browser-'));
    // It refuses to start as root with its sandbox on.
    const asRoot = process.getuid() === 0 ? ['--no-sandbox'] : [];
    this.child = spawn('chromium', [...SWITCHES, ...asRoot, `--user-data-dir=${this.profile}`],
      { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    this.calls = [];
    this.waiters = new Map();
    this.exited = new Promise((resolve) => this.child.on('exit', resolve));
    this.exited.then(() => this.calls.forEach((call) => call.reject(new Error('Chromium exited'))));
    let text = '';
    this.child.stdio[4].setEncoding('utf8').on('data', (more) => {
      const messages = (text + more).split('\0');
      text = messages.pop();
      messages.forEach((message) => this.receive(JSON.parse(message)));
    });
  }

  receive({ id, error, result, method, params }) {
    if (error) this.calls[id].reject(new Error(error.message));
    else if (!method) this.calls[id].resolve(result);
    else if (method === 'Network.requestWillBeSent') this.requests.push(params.request.url);
    else if (/^(Runtime.(exceptionThrown|consoleAPICalled)|Log.entryAdded)$/.test(method)) {
      this.complaints.push(JSON.stringify(params).slice(0, 600));
    } else if (this.waiters.has(method)) this.waiters.get(method)(params);
  }

  send(method, params = {}, sessionId = this.session) {
    return new Promise((resolve, reject) => {
      const id = this.calls.push({ resolve, reject }) - 1;
      this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  next(method, wanted = () => true) {
    return new Promise((resolve) => {
      this.waiters.set(method, (params) => wanted(params) && resolve(params));
    });
  }

  async attach() {
    const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await this.send('Target.attachToTarget', { targetId, flatten: true });
    this.session = sessionId;
    for (const part of ['Page', 'Runtime', 'Log', 'Network']) await this.send(`${part}.enable`);
  }

  // From here on, `requests` and `complaints` are this page's.
  async open(file, { scheme = 'light', width = 1200, height = 900 } = {}) {
    this.requests = [];
    this.complaints = [];
    if (!this.session) await this.attach();
    await this.send('Emulation.setDeviceMetricsOverride',
      { width, height, deviceScaleFactor: 1, mobile: false });
    await this.send('Emulation.setEmulatedMedia',
      { features: [{ name: 'prefers-color-scheme', value: scheme }] });
    const loaded = this.next('Page.loadEventFired');
    await this.send('Page.navigate', { url: pathToFileURL(file).href });
    await loaded;
  }

  // Calls the function in the page, and returns what it does.
  async run(action, ...values) {
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', {
      expression: `(${action})(...${JSON.stringify(values)})`,
      returnByValue: true,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  mouse(type, x, y, more = {}) {
    return this.send('Input.dispatchMouseEvent', { type: `mouse${type}`, x, y, ...more });
  }

  // Runs the action, and returns the name and bytes of the file that it saves.
  async download(action) {
    await this.send('Browser.setDownloadBehavior',
      { behavior: 'allow', downloadPath: this.profile, eventsEnabled: true });
    const begun = this.next('Browser.downloadWillBegin');
    const done = this.next('Browser.downloadProgress', ({ state }) => state !== 'inProgress');
    await action();
    const [{ suggestedFilename: name }] = await Promise.all([begun, done]);
    return { name, bytes: fs.readFileSync(path.join(this.profile, name)) };
  }

  async screenshot(file, clip) {
    const { data } = await this.send('Page.captureScreenshot', { clip });
    fs.writeFileSync(file, Buffer.from(data, 'base64'));
  }

  async close() {
    this.child.kill();
    await this.exited;
    fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

module.exports = { Browser };
