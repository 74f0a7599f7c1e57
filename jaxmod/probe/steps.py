"""One small piece of real work for each library that goes with JAX. A mismatched one often imports, and fails here.

Verification, `doctor` and Spack's recipes all take these steps, so this file imports nothing of jaxmod's. As a script,
it takes the steps of the distributions that are named, and prints the first that fails.
"""

import importlib.util
import sys
import tempfile
from typing import Any, Callable


def _descend(predict: Callable[..., Any], weights: Any) -> None:
    import jax
    import jax.numpy as jnp

    def loss(weights: Any) -> Any:
        return jnp.mean((predict(weights, jnp.ones((4, 3))) - 3) ** 2)

    gradient = jax.jit(jax.grad(loss))(weights)
    updated = jax.tree_util.tree_map(lambda weight, slope: weight - 0.01 * slope, weights, gradient)
    assert loss(updated) < loss(weights), "a training step did not lower the loss"


def chex_step() -> str:
    import chex
    import jax

    chex.assert_trees_all_close({"x": jax.jit(jax.numpy.exp)(jax.numpy.zeros(2))}, {"x": jax.numpy.ones(2)})
    return "compares two trees"


def optax_step() -> str:
    import jax
    import optax

    weights, optimizer = jax.numpy.ones(3), optax.adam(0.1)
    gradient = jax.grad(lambda weights: optax.l2_loss(weights).sum())(weights)
    updates, _ = jax.jit(optimizer.update)(gradient, optimizer.init(weights))
    assert (optax.apply_updates(weights, updates) < weights).all(), "Adam did not move the weights downhill"
    return "takes a step of Adam"


def orbax_step() -> str:
    import jax
    import orbax.checkpoint

    checkpointer = orbax.checkpoint.PyTreeCheckpointer()
    with tempfile.TemporaryDirectory() as directory:
        checkpointer.save(directory + "/step", {"weights": jax.numpy.arange(3)})
        restored = checkpointer.restore(directory + "/step")
    assert list(restored["weights"]) == [0, 1, 2], "a checkpoint came back with other values"
    return "saves and restores a checkpoint"


def _nnx_step() -> None:
    import jax
    from flax import nnx

    def loss(model: Any) -> Any:
        return ((model(jax.numpy.ones((4, 3))) - 3) ** 2).mean()

    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))
    before, gradient = loss(model), nnx.jit(nnx.grad(loss))(model)
    weights = nnx.state(model, nnx.Param)
    nnx.update(model, jax.tree_util.tree_map(lambda weight, slope: weight - 0.01 * slope, weights, gradient))
    assert loss(model) < before, "a training step did not lower the loss"


def flax_step() -> str:
    import flax.linen
    import jax

    model = flax.linen.Dense(1)
    _descend(model.apply, model.init(jax.random.PRNGKey(0), jax.numpy.ones((4, 3))))
    if importlib.util.find_spec("flax.nnx") is None:
        return "trains a layer with linen"
    _nnx_step()
    return "trains a layer with linen, and one with nnx"


def haiku_step() -> str:
    import haiku
    import jax

    model = haiku.without_apply_rng(haiku.transform(lambda x: haiku.Linear(1)(x)))
    _descend(model.apply, model.init(jax.random.PRNGKey(0), jax.numpy.ones((4, 3))))
    return "trains a layer"


def equinox_step() -> str:
    import equinox
    import jax

    # A gradient through filter_jit, as in Diffrax and Optimistix, is what crashes JAX 0.7.0.
    _descend(
        equinox.filter_jit(lambda model, x: jax.vmap(model)(x)), equinox.nn.Linear(3, 1, key=jax.random.PRNGKey(0))
    )
    return "trains a layer"


def numpyro_step() -> str:
    import jax
    import numpyro
    from numpyro.infer import SVI, Trace_ELBO

    def model() -> None:
        numpyro.sample("x", numpyro.distributions.Normal(numpyro.param("mean", 0.0)), obs=jax.numpy.ones(4))

    sample = numpyro.handlers.seed(lambda: numpyro.sample("z", numpyro.distributions.Normal(5.0, 0.1)), 0)()
    assert abs(sample - 5) < 1, "a sample lies far from its distribution"
    svi = SVI(model, lambda: None, numpyro.optim.Adam(0.1), Trace_ELBO())
    state, _ = svi.update(svi.init(jax.random.PRNGKey(0)))
    assert svi.get_params(state)["mean"] > 0, "a step of SVI did not move towards the data"
    return "draws a sample, and takes a step of SVI"


# By distribution, in dependency order: the step, and the oldest version that it was seen to fit.
STEPS = {
    "chex": (chex_step, "0.1.7"),
    "optax": (optax_step, "0.1.5"),
    "orbax-checkpoint": (orbax_step, "0.2.3"),
    "flax": (flax_step, "0.6.0"),
    "dm-haiku": (haiku_step, "0.0.9"),
    "equinox": (equinox_step, "0.10.6"),
    "numpyro": (numpyro_step, "0.11.0"),
}

if __name__ == "__main__":
    importlib.import_module("jax").config.update("jax_platforms", "cpu")
    for name in sys.argv[1:]:
        try:
            STEPS[name][0]()
        except Exception:
            print(name)
            raise
