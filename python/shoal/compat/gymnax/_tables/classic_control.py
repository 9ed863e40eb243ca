"""Classic control's params in gymnax."""

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import ParamTable

CARTPOLE = ParamTable(
    derived={
        "total_mass": lambda params: params["masspole"] + params["masscart"],
        "polemass_length": lambda params: params["masspole"] * params["length"],
    }
)

TABLES = {
    "Acrobot-v1": ParamTable(vectors={"available_torque": ["torque_0", "torque_1", "torque_2"]}),
    "CartPole-v0": CARTPOLE,
    "CartPole-v1": CARTPOLE,
}


def table(spec: Description) -> ParamTable:
    return TABLES.get(spec.id, ParamTable())
