"""A program that takes one optimizer step with the usual companions."""

TRAINING_STEP = """
import chex, flax.linen as nn, flax.nnx, jax, numpyro, optax
model, x = nn.Dense(1), jax.numpy.ones((4, 3))
params, optimizer = model.init(jax.random.PRNGKey(0), x), optax.sgd(0.01)
loss = jax.jit(lambda params: ((model.apply(params, x) - 5) ** 2).mean())
updates, _ = optimizer.update(jax.grad(loss)(params), optimizer.init(params))
assert loss(optax.apply_updates(params, updates)) < loss(params)
"""
