import jax
import jax.numpy as jnp
from dynamax.hidden_markov_model.inference import (
    hmm_fixed_lag_smoother,
    hmm_posterior_mode,
    hmm_posterior_sample,
    hmm_smoother,
    hmm_two_filter_smoother,
)

initial, transitions, likelihoods = jnp.ones(4), jnp.ones((4, 4)), jnp.ones((9, 4))
posterior = hmm_smoother(initial, transitions, likelihoods)
two_filter = hmm_two_filter_smoother(initial, transitions, likelihoods)
lagged = hmm_fixed_lag_smoother(initial, transitions, likelihoods, 3)
mode = hmm_posterior_mode(initial, transitions, likelihoods)
sample = hmm_posterior_sample(jax.random.key(0), initial, transitions, likelihoods)
