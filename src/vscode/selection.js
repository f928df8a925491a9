// The environment that is selected in the Python extension.

const vscode = require("vscode");

async function environments() {
  const api = await vscode.extensions.getExtension("ms-python.python")?.activate();
  return api?.environments;
}

/** Follows the selection, also when the Python extension is installed later. */
class Selection {
  #subscription;

  constructor(onChange, log) {
    this.onChange = onChange;
    this.log = log;
  }

  async interpreter(folder) {
    try {
      const api = await environments();
      this.#subscription ??= api?.onDidChangeActiveEnvironmentPath(this.onChange);
      const selected = await api?.resolveEnvironment(api.getActiveEnvironmentPath(folder?.uri));
      return selected?.executable.uri?.fsPath;
    } catch (error) {
      this.log.warn(`The Python extension did not answer: ${error}`);
      return undefined;
    }
  }

  dispose() {
    this.#subscription?.dispose();
  }
}

module.exports = { Selection };
