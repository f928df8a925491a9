// Keeps one `substrax server` running, from the environment that the user has chosen.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { find } = require("./finding");
const { Selection } = require("./selection");

const DOCUMENTS = [
  { language: "python", scheme: "file" },
  { language: "python", scheme: "untitled" },
  { language: "python", notebook: "jupyter-notebook" },
];
const HOW_TO_INSTALL =
  'Run "uv tool install ." or "pipx install ." in a clone of its repository, with Python 3.12 ' +
  "or later. The name substrax on PyPI belongs to another project.";

let client, log, selection;
let queue = Promise.resolve();
let latest = 0;

const settings = () => vscode.workspace.getConfiguration("substrax");

async function sayMissing(problems) {
  const message = `substrax was not found. ${HOW_TO_INSTALL} Tried ${problems.join("; ")}.`;
  const choice = await vscode.window.showWarningMessage(message, "Try Again", "Settings");
  if (choice === "Try Again") restart();
  if (choice === "Settings") {
    vscode.commands.executeCommand("workbench.action.openSettings", "@ext:substrax.substrax");
  }
}

function newClient({ command, args }, cwd) {
  const options = {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    initializationOptions: () => ({ inlayHints: settings().get("inlayHints") }),
    synchronize: { configurationSection: "substrax" },
  };
  return new LanguageClient("substrax", "substrax", { command, args, options: { cwd } }, options);
}

async function start(isWanted) {
  const folder = vscode.workspace.workspaceFolders?.[0];
  const cwd = folder?.uri.fsPath ?? os.homedir();
  const { found, problems } = await find(settings(), () => selection.interpreter(folder), cwd);
  if (!isWanted()) return;
  for (const each of problems) log.warn(each);
  if (!found) return void sayMissing(problems);
  log.info(`Starting ${found.command} ${found.args.join(" ")}`);
  client = newClient(found, cwd);
  await client.start();
}

async function stop() {
  const old = client;
  client = undefined;
  await old?.dispose().catch((error) => log.warn(`Stopping: ${error}`));
}

/** One at a time, and of several that wait only the last. */
function restart() {
  const turn = ++latest;
  const isWanted = () => turn === latest;
  queue = queue
    .then(stop)
    .then(() => isWanted() && start(isWanted))
    .catch((error) => {
      log.error(error);
      vscode.window.showErrorMessage(`substrax did not start: ${error.message ?? error}`);
    });
}

function reconfigured(event) {
  const names = ["substrax.interpreter", "substrax.command"];
  if (names.some((each) => event.affectsConfiguration(each))) restart();
}

function activate(context) {
  log = vscode.window.createOutputChannel("substrax", { log: true });
  selection = new Selection(restart, log);
  context.subscriptions.push(
    log,
    selection,
    vscode.commands.registerCommand("substrax.restart", restart),
    vscode.workspace.onDidChangeConfiguration(reconfigured),
    vscode.extensions.onDidChange(restart),
  );
  restart();
}

function deactivate() {
  latest++;
  return stop();
}

module.exports = { activate, deactivate };
