// Where substrax may be, and whether it is there.

const { execFile } = require("node:child_process");
const os = require("node:os");

// It imports nothing of the package, which may be the other project of that name.
const PROBE = `
import importlib.util, os, sys
found = importlib.util.find_spec("substrax")
folders = found and found.submodule_search_locations or ()
if not any(os.path.isdir(os.path.join(each, "_server")) for each in folders):
    sys.exit("its substrax has no server" if folders else "substrax is not installed")
`;
const PATIENCE_MS = 60_000;

// -P keeps the workspace's own random.py from being run as Python's.
function inPython(python) {
  const args = ["-P", "-m", "substrax", "server"];
  return { name: python, command: python, args, probe: ["-P", "-c", PROBE] };
}

function asCommand([command, ...rest], name = [command, ...rest].join(" ")) {
  return { name, command, args: [...rest, "server"], probe: [...rest, "server", "--help"] };
}

/** A server that is installed elsewhere is told which environment the project has. */
function reading(python, candidate) {
  return python ? { ...candidate, args: [...candidate.args, "--python", python] } : candidate;
}

function expanded(text, cwd) {
  return text.replace(/^~(?=[\\/])/, os.homedir).replaceAll("${workspaceFolder}", () => cwd);
}

/** In the order to try them. A setting has no fallback, which would hide a mistake in it. */
function candidates(settings, python, cwd) {
  const command = settings.get("command");
  const interpreter = settings.get("interpreter");
  const words = [command ?? []].flat().map((each) => expanded(each, cwd));
  if (command?.length) return [reading(python, asCommand(words))];
  if (interpreter) return [inPython(expanded(interpreter, cwd))];
  const onPath = reading(python, asCommand(["substrax"], "substrax on PATH"));
  return [...(python ? [reading(python, inPython(python))] : []), onPath];
}

function explained(error, stderr) {
  if (error.code === "ENOENT") return "no such program";
  if (error.killed) return "no answer";
  if (stderr.includes("Unknown option: -P")) return "this Python is older than 3.12";
  return stderr.trim().split("\n").at(-1) || `failed with ${error.code ?? error.signal}`;
}

function problemWith({ command, probe }, cwd) {
  return new Promise((resolve) => {
    execFile(command, probe, { cwd, timeout: PATIENCE_MS }, (error, _, stderr) =>
      resolve(error && explained(error, stderr)),
    ).stdin?.end();
  });
}

/** The first candidate that has the server, and what is wrong with those before it. */
async function find(settings, selected, cwd) {
  const problems = [];
  const python = await selected();
  for (const each of candidates(settings, python, cwd)) {
    const problem = await problemWith(each, cwd);
    if (!problem) return { found: each, problems };
    problems.push(`${each.name}: ${problem}`);
  }
  return { problems };
}

module.exports = { find };
