// The part of the Python extension's API that substrax uses. A setting makes the selection.

const { Uri, workspace } = require("vscode");

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ path: workspace.getConfiguration("python").get("selected") }),
    resolveEnvironment: async ({ path }) => (path ? { executable: { uri: Uri.file(path) } } : undefined),
    onDidChangeActiveEnvironmentPath: (listener) =>
      workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("python") && listener({})),
  },
});
