"""gymnax as a family's reference, and `compat.gymnax` played beside it with the same keys.

`REFERENCE` is for a `family.py`. A family's own tests use `check_interface` and `Beside`. JAX and
gymnax are imported only where they are used, as some test environments lack them.
"""

import functools
import inspect
from collections.abc import Hashable

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from envs.declaration import Reference, vectorize
from envs.keyed import KeyedEnv

LIMIT = "max_steps_in_episode"


@functools.cache
def construct(env_id, **arguments):
    """Return gymnax's env. Its compilations are kept by its identity, so this makes each once."""
    import gymnax

    return gymnax.make(env_id, **arguments)[0]


def make_gymnax(env_id, **options):
    """Return gymnax's (env, params) for Shoal's options, which include the params."""
    if "max_episode_steps" in options:
        options[LIMIT] = options.pop("max_episode_steps")
    names = options.keys() & inspect.signature(type(construct(env_id))).parameters.keys()
    arguments = {name: options.pop(name) for name in sorted(names)}
    can_keep = all(isinstance(value, Hashable) for value in arguments.values())  # a key is not
    env = (construct if can_keep else construct.__wrapped__)(env_id, **arguments)
    return env, env.default_params.replace(**options)


def as_gymnasium_space(space):
    if hasattr(space, "n"):
        return gymnasium.spaces.Discrete(space.n)
    low, high = (np.full(space.shape, bound, space.dtype) for bound in (space.low, space.high))
    return gymnasium.spaces.Box(low, high, space.shape, np.dtype(space.dtype))


@functools.cache
def compile_env(env):
    """Return a KeyedEnv's two functions, with the params first. A pool has no discount."""
    import jax

    def reset_env(params, key):
        return *env.reset_env(key, params), {}

    def step_env(params, key, state, action):
        *results, info = env.step_env(key, state, action, params)
        return *results, {name: info[name] for name in info.keys() - {"discount"}}

    return jax.jit(reset_env), jax.jit(step_env)


def make_vector_env(env_id, num_envs, mode, /, **options):
    env, params = make_gymnax(env_id, **options)
    functions = [functools.partial(function, params) for function in compile_env(env)]
    spaces = [as_gymnasium_space(of(params)) for of in (env.observation_space, env.action_space)]
    return vectorize(lambda: KeyedEnv(*functions, *spaces), num_envs, mode, getattr(params, LIMIT))


def spec(env_id):
    return EnvSpec(env_id, max_episode_steps=getattr(make_gymnax(env_id)[1], LIMIT))


REFERENCE = Reference(make_vector_env, spec)


def assert_close(actual, expected, atol=0):
    """Compare two pytrees: their structure, dtypes, shapes and values. Floats get the tolerance."""
    import jax

    from support import assert_same

    assert_same(*jax.device_get((actual, expected)), atol)


def check_interface(env_id, **options):
    """Compare all that compat.gymnax says of an env with what gymnax says, without stepping."""
    from shoal.compat import gymnax

    ours, our_params = gymnax.make(env_id, **options)
    theirs, their_params = make_gymnax(env_id, **options)
    assert (ours.name, ours.num_actions) == (theirs.name, theirs.num_actions)
    assert ours.obs_shape == getattr(theirs, "obs_shape", ours.obs_shape)

    assert vars(our_params).keys() == vars(their_params).keys()
    for name, value in vars(their_params).items():
        np.testing.assert_allclose(getattr(our_params, name), value, rtol=1e-7, err_msg=name)
        assert type(value) not in (bool, int) or type(getattr(our_params, name)) is type(value)

    for name in "observation_space", "action_space":
        our, their = getattr(ours, name)(our_params), getattr(theirs, name)(their_params)
        assert (type(our), np.dtype(our.dtype)) == (type(their), np.dtype(their.dtype))
        assert as_gymnasium_space(our) == as_gymnasium_space(their)
        for bound in vars(their).keys() & {"low", "high"}:
            assert np.ndim(getattr(our, bound)) <= np.ndim(getattr(their, bound))


class Beside:
    """A batch of an id's envs in compat.gymnax and in gymnax, each as a jitted scan of a vmap.

    They get the same keys and actions, and every result must be the same, but for `atol` in floats.
    `policy(key, state)` chooses one env's action from gymnax's state, by default at random.
    `members` gives the name in that state of each field of Shoal's that has another.
    """

    def __init__(
        self, env_id, num_envs, *, policy=None, members=(), six_values=True, atol=0, **options
    ):
        import jax

        from shoal.compat import gymnax

        self.num_envs, self.six_values, self.atol = num_envs, six_values, atol
        self.members = dict(members)
        self.ours, self.our_defaults = gymnax.make(
            env_id, six_values=six_values, extra_info=False, **options
        )
        self.theirs, self.their_defaults = make_gymnax(env_id, **options)
        space = self.theirs.action_space(self.their_defaults)
        self.policy = policy or (lambda key, _: space.sample(key))
        self.our_reset = jax.jit(jax.vmap(self.ours.reset))
        self.their_reset = jax.jit(self.batch_theirs(self.theirs.reset))
        self.our_scan, self.their_scan = jax.jit(self.scan_ours), jax.jit(self.scan_theirs)

    def batch_theirs(self, function):
        import jax

        return jax.vmap(function)

    def scan_theirs(self, state, keys, params):
        import jax

        def step(state, key, params):
            action = self.policy(jax.random.fold_in(key, 7), state)
            obs, state, *results, info = self.theirs.step(key, state, action, params)
            if not self.six_values:  # as before gymnax 1.0, whose time limit also ends the discount
                done = info.pop("terminated") | info.pop("truncated")
                del info["final_observation"]
                results = results[0], done
                info |= {"discount": info["discount"] * ~done} if "discount" in info else {}
            return state, (action, (obs, *results, info))

        step_all = self.batch_theirs(step)
        return jax.lax.scan(lambda state, keys: step_all(state, keys, params), state, keys)

    def scan_ours(self, state, keys, actions, params):
        import jax

        def step(state, inputs):
            obs, state, *results = jax.vmap(self.ours.step)(inputs[0], state, inputs[1], params)
            return state, (obs, *results)

        return jax.lax.scan(step, state, (keys, actions))

    def draw_keys(self, *shape):
        import jax

        self.key, key = jax.random.split(self.key)
        return jax.random.split(key, (*shape, self.num_envs))

    def spread(self, defaults, changes):
        """Return params with a value for each env, so that one compilation serves them all."""

        def each(name, default):
            shape, kind = np.shape(default), np.asarray(default).dtype.kind
            dtype = {"b": bool, "i": np.int32, "f": np.float32}[kind]
            return np.full((self.num_envs, *shape), changes.get(name, default), dtype)

        assert changes.keys() <= vars(defaults).keys()
        return defaults.replace(**{name: each(name, v) for name, v in vars(defaults).items()})

    def set_params(self, **changes):
        """Trace other params from now on, each for all envs or with a value for each."""
        self.our_params = self.spread(self.our_defaults, changes) if changes else None
        self.their_params = self.spread(self.their_defaults, changes)

    def reset(self, seed=0, **params):
        import jax

        self.key = jax.random.key(seed)
        self.set_params(**params)
        keys = self.draw_keys()
        obs, self.our_state = self.our_reset(keys, self.our_params)
        expected, self.their_state = jax.device_get(self.their_reset(keys, self.their_params))
        assert_close(obs, expected, self.atol)

    def play(self, steps):
        """Compare some steps, and return gymnax's results without its state, as [steps, envs]."""
        import jax

        keys = self.draw_keys(steps)
        played = self.their_scan(self.their_state, keys, self.their_params)
        self.their_state, (actions, expected) = jax.device_get(played)
        self.our_state, results = self.our_scan(self.our_state, keys, actions, self.our_params)
        assert_close(results, expected, self.atol)
        assert_close(self.our_state.time, self.their_state.time.astype(np.int32))
        return expected

    def edit(self, **values):
        """Set some of Shoal's fields in both, with a value for each env."""
        columns = self.ours._pure.set(self.our_state.columns, values)
        self.our_state = self.our_state._replace(columns=columns)
        for name, value in values.items():
            member = self.members.get(name, name)
            value = np.asarray(value, getattr(self.their_state, member).dtype)
            self.their_state = self.their_state.replace(**{member: value})

    def check_fields(self):
        """Compare each of Shoal's fields with gymnax's state."""
        for name in self.ours._pure.fields:
            actual = self.ours._pure.get(self.our_state.columns, name)
            expected = getattr(self.their_state, self.members.get(name, name))
            np.testing.assert_allclose(actual, expected, rtol=0, atol=self.atol, err_msg=name)
