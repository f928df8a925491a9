"""What a launch knows of a script's parameters, and what they are when it is run."""

import jax
from flax import nnx

from substrax._analysis import api
from substrax._analysis.domain import plans
from substrax._analysis.domain.events import Fault
from substrax._analysis.domain.launches import Launch
from substrax._analysis.interpreter import launching
from substrax._analysis.project import environments, modules
from substrax._analysis.project.files import Files
from tests.support.launching import config_files


def followed(folder, text, devices=None):
    """The recording of a script's launch, and its findings."""
    script, read = folder / "train.py", Files()
    script.write_text(text, "utf-8")
    search = modules.Search(read, [str(folder)], environments.own())
    launch = Launch(str(script), (), str(folder), config_files(), devices, is_whole=True)
    find, versions = search.finder(str(folder)), search.versions(str(script))
    with api.deep_stack():
        source = read.source("train", str(script))
        recording = launching.record(source, find, versions, launch)
        for fault in recording.of(Fault):
            raise fault.about.error
        return recording, api.report_of_a_launch(launch, recording).findings


def trained(folder, text, devices=None):
    recording, findings = followed(folder, text, devices)
    assert not findings, findings
    return plans.trained([each.about for each in recording.of(plans.Trained)])


def leaf_of(folder, text, expression, devices=None):
    """The shape and the dtype of an array after a script, as an optimizer would be given it."""
    [found] = trained(folder, f"{text}\nimport optax\noptax.sgd(0.1).init({expression})", devices)
    return listed(found.parameters)[""]


def listed(tree):
    assert tree.is_complete, tree.lost and tree.lost.what
    return {"/".join(each.path): (each.shape, each.dtype) for each in tree.leaves}


def really(text, *names):
    """The leaves of the script's variables of these names, with nothing computed."""

    def run():
        scope = {"__name__": "__main__"}
        exec(text, scope)
        found = [scope[name] for name in names]
        return [nnx.to_pure_dict(e) if isinstance(e, nnx.State) else e for e in found]

    return [dict(map(_leaf, jax.tree.leaves_with_path(each))) for each in jax.eval_shape(run)]


def _leaf(pair):
    path, leaf = pair
    name = jax.tree_util.keystr(path, simple=True, separator="/")
    return name.removesuffix("/value"), (leaf.shape, leaf.dtype.name)
