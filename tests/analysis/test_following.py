"""A library with no row for a call is followed into its installed source, which is the judge."""

import functools
from pathlib import Path

import jax
import pytest

from substrax._analysis.api import analyse
from substrax._analysis.project import environments
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Search
from substrax._analysis.project.source import Source
from tests.support.cases import INSTALLED

HEAD = """
import jax, jax.numpy as jnp, {library}
key = jax.random.key(0)
a, b = jnp.ones((4, 3)), jnp.ones(3)
"""
DISTRIBUTIONS = [
    "Normal(a, b)",
    "Normal(loc=0.0, scale=1.0)",
    "Laplace(a, b)",
    "Uniform(a - 1, b)",
    "Gamma(a, b)",
    "Beta(a, b)",
    "Bernoulli(logits=a)",
    "Categorical(logits=a)",
    "Categorical(probs=a / 3)",
    "OneHotCategorical(logits=a)",
    "Dirichlet(a)",
    "MultivariateNormalDiag(a, b)",
    "Independent(distrax.Normal(a, b), 1)",
]


REGISTERED = """
@jax.tree_util.register_pytree_node_class
class Pair:
    def __init__(self, x, label):
        self.x, self.label = x, label
    def tree_flatten(self):
        return (self.x,), self.label
    @classmethod
    def tree_unflatten(cls, label, children):
        return cls(*children, label)
y = jax.vmap(lambda pair: pair.x[:2])(Pair(a, "a"))
"""
MADE_BY_NEW = """
class Wide:
    def __init__(self, x):
        self.x = jnp.tile(x, 2)
class Box(Wide):
    def __new__(cls, x):
        return super().__new__(cls) if x.ndim == 1 else Wide(x[0, :2])
y = jnp.concatenate([Box(b).x, Box(a).x])
"""
MADE_BY_A_METACLASS = """
KNOWN = {}
class Doubling(type):
    def __new__(mcs, name, bases, names):
        KNOWN[name] = cls = super().__new__(mcs, name, bases, names)
        return cls
    def __call__(cls, x):
        return super().__call__(jnp.tile(x, 2))
class Box(metaclass=Doubling):
    def __init__(self, x):
        self.x = x
y = Box(a).x
"""
REWRITTEN_BY_A_METACLASS = """
class Rewriting(type):
    def __new__(mcs, name, bases, names):
        names["__init__"] = lambda self, x: setattr(self, "x", x.T)
        return super().__new__(mcs, name, bases, names)
class Box(metaclass=Rewriting):
    def __init__(self, x):
        self.x = x
y = Box(a).x @ a
"""


@functools.cache
def finder():
    return Search(Files(), [], environments.own()).finder(str(Path.cwd()))


def report_of(text):
    report = analyse(Source("script", "script.py", text), finder(), INSTALLED, with_facts=True)
    assert not report.faults
    return report


def shapes_of(text, *names):
    """Those that the analysis gives the variables, and those that they have."""
    report = report_of(text)
    assert not report.findings

    def run():
        variables = {}
        exec(text, variables)
        return [variables[name] for name in names]

    known = {each.subject: each.shape for each in report.facts}
    return [known[name] for name in names], [str(each.shape) for each in jax.eval_shape(run)]


@pytest.mark.parametrize("made", DISTRIBUTIONS)
def test_samples_and_densities_of_distrax_have_their_shapes(made):
    body = f"""
d = distrax.{made}
one = d.sample(seed=key)
many = d.sample(seed=jax.random.key(1), sample_shape=(5,))
density = d.log_prob(many)
both, its_density = d.sample_and_log_prob(seed=jax.random.key(2))
"""
    names = ("one", "many", "density", "both", "its_density")
    known, real = shapes_of(HEAD.format(library="distrax") + body, *names)
    assert known == real


@pytest.mark.parametrize("body", [REGISTERED, MADE_BY_NEW, MADE_BY_A_METACLASS])
def test_a_class_is_seen_through_its_own_ways_of_making_instances(body):
    known, real = shapes_of(HEAD.format(library="math") + body, "y")
    assert known == real


@pytest.mark.parametrize(
    ("library", "made"),
    [
        ("optax", "optax.linear_schedule(1.0, 0.0, 10)(a)"),
        ("optax", "optax.projections.projection_non_negative(a)"),
    ],
)
def test_a_function_with_no_row_is_followed(library, made):
    known, real = shapes_of(f"{HEAD.format(library=library)}y = {made}", "y")
    assert known == real


def test_what_a_metaclass_rewrites_is_not_believed():
    known, real = shapes_of(HEAD.format(library="math") + REWRITTEN_BY_A_METACLASS, "y")
    assert real == ["(3, 3)"]
    assert known != ["(4, 3)"]


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("d.log_prob(jnp.ones((4, 2)))", ["array-shape"]),
        ("d.log_prob(jnp.ones((7, 4, 3)))", []),
        ("x, y = d.sample(seed=key), d.sample(seed=key)", ["key-reuse"]),
        ("def f(k): return d.sample(seed=k) + d.sample(seed=k)", ["key-reuse"]),
        ("def f(k): return d.sample(seed=k)", []),
        ("def f(k): return distrax.Independent(d, 1).sample(seed=k)", []),
        ("x, y = (d.sample(seed=each) for each in jax.random.split(key))", []),
        ("jax.vmap(lambda e, x: e.log_prob(x) + b)(distrax.Normal(a, a), a)", []),
        ("jax.vmap(lambda x: distrax.Normal(x, x))(a).mean().reshape(12)", []),
    ],
)
def test_only_what_the_call_causes_is_reported_and_at_the_call(line, codes):
    text = f"{HEAD.format(library='distrax')}d = distrax.Normal(a, b)\n{line}"
    found = [(each.path, each.span.line, each.code) for each in report_of(text).findings]
    assert found == [("script.py", 6, code) for code in codes]
