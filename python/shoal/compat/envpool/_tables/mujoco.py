"""Gymnasium's MuJoCo tasks in EnvPool: its options, and Shoal's name for each."""

from typing import Any

from shoal._registry import Entry
from shoal.compat.envpool._form import FRAME_STACK, Form

# EnvPool's config, in its order. A pair is v4's default and v5's.
TASKS: dict[str, dict[str, Any]] = {
    "Ant": {
        "reward_threshold": 6000.0,
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "use_contact_force": (False, True),
        "legacy_healthy_reward": (True, False),
        "exclude_worldbody_contact_forces": (False, True),
        "terminate_when_unhealthy": True,
        "exclude_current_positions_from_observation": True,
        "xml_file": "ant.xml",
        "gymnasium_v5_render_camera": (False, True),
        "forward_reward_weight": 1.0,
        "ctrl_cost_weight": 0.5,
        "contact_cost_weight": 0.0005,
        "healthy_reward": 1.0,
        "healthy_z_min": 0.2,
        "healthy_z_max": 1.0,
        "contact_force_min": -1.0,
        "contact_force_max": 1.0,
        "reset_noise_scale": 0.1,
    },
    "HalfCheetah": {
        "reward_threshold": 4800.0,
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "exclude_current_positions_from_observation": True,
        "xml_file": "half_cheetah.xml",
        "gymnasium_v5_render_camera": (False, True),
        "ctrl_cost_weight": 0.1,
        "forward_reward_weight": 1.0,
        "reset_noise_scale": 0.1,
    },
    "Hopper": {
        "reward_threshold": 6000.0,
        "frame_skip": 4,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "terminate_when_unhealthy": True,
        "legacy_healthy_reward": (True, False),
        "exclude_current_positions_from_observation": True,
        "xml_file": "hopper.xml",
        "gymnasium_v5_render_camera": (False, True),
        "ctrl_cost_weight": 0.001,
        "forward_reward_weight": 1.0,
        "healthy_reward": 1.0,
        "velocity_min": -10.0,
        "velocity_max": 10.0,
        "healthy_state_min": -100.0,
        "healthy_state_max": 100.0,
        "healthy_angle_min": -0.2,
        "healthy_angle_max": 0.2,
        "healthy_z_min": 0.7,
        "reset_noise_scale": 0.005,
    },
    "Humanoid": {
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "legacy_healthy_reward": (True, False),
        "exclude_worldbody_observations": (False, True),
        "exclude_root_actuator_forces": (False, True),
        "use_contact_force": (False, True),
        "forward_reward_weight": 1.25,
        "terminate_when_unhealthy": True,
        "exclude_current_positions_from_observation": True,
        "xml_file": "humanoid.xml",
        "gymnasium_v5_render_camera": (False, True),
        "ctrl_cost_weight": 0.1,
        "healthy_reward": 5.0,
        "healthy_z_min": 1.0,
        "healthy_z_max": 2.0,
        "contact_cost_weight": 5e-07,
        "contact_cost_max": 10.0,
        "reset_noise_scale": 0.01,
    },
    "HumanoidStandup": {
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "forward_reward_weight": 1.0,
        "exclude_current_positions_from_observation": True,
        "exclude_worldbody_observations": (False, True),
        "exclude_root_actuator_forces": (False, True),
        "xml_file": "humanoidstandup.xml",
        "gymnasium_v5_render_camera": (False, True),
        "ctrl_cost_weight": 0.1,
        "contact_cost_weight": 5e-07,
        "contact_cost_max": 10.0,
        "healthy_reward": 1.0,
        "reset_noise_scale": 0.01,
    },
    "InvertedDoublePendulum": {
        "reward_threshold": 9100.0,
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "healthy_reward": 10.0,
        "reward_if_not_terminated": (False, True),
        "constraint_obs_dim": (3, 1),
        "xml_file": "inverted_double_pendulum.xml",
        "gymnasium_v5_render_camera": (False, True),
        "healthy_z_max": 1.0,
        "observation_min": -10.0,
        "observation_max": 10.0,
        "reset_noise_scale": 0.1,
    },
    "InvertedPendulum": {
        "reward_threshold": 950.0,
        "frame_skip": 2,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "healthy_reward": 1.0,
        "reward_if_not_terminated": (False, True),
        "xml_file": "inverted_pendulum.xml",
        "gymnasium_v5_render_camera": (False, True),
        "healthy_z_min": -0.2,
        "healthy_z_max": 0.2,
        "reset_noise_scale": 0.01,
    },
    "Pusher": {
        "reward_threshold": 0.0,
        "frame_skip": 5,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "ctrl_cost_weight": 0.1,
        "dist_cost_weight": 1.0,
        "near_cost_weight": 0.5,
        "xml_file": ("pusher.xml", "pusher_v5.xml"),
        "gymnasium_v5_render_camera": (False, True),
        "reward_after_step": (False, True),
        "weighted_reward_info": (False, True),
        "reset_qvel_scale": 0.005,
        "cylinder_x_min": -0.3,
        "cylinder_x_max": 0.0,
        "cylinder_y_min": -0.2,
        "cylinder_y_max": 0.2,
        "cylinder_dist_min": 0.17,
    },
    "Reacher": {
        "reward_threshold": -3.75,
        "frame_skip": 2,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "ctrl_cost_weight": 1.0,
        "reward_after_step": (False, True),
        "obs_include_z_distance": (True, False),
        "dist_cost_weight": 1.0,
        "xml_file": "reacher.xml",
        "gymnasium_v5_render_camera": (False, True),
        "reset_qpos_scale": 0.1,
        "reset_qvel_scale": 0.005,
        "reset_goal_scale": 0.2,
    },
    "Swimmer": {
        "reward_threshold": 360.0,
        "frame_skip": 4,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "exclude_current_positions_from_observation": True,
        "xml_file": "swimmer.xml",
        "gymnasium_v5_render_camera": (False, True),
        "forward_reward_weight": 1.0,
        "ctrl_cost_weight": 0.0001,
        "reset_noise_scale": 0.1,
    },
    "Walker2d": {
        "frame_skip": 4,
        "frame_stack": 1,
        "post_constraint": (False, True),
        "ctrl_cost_weight": 0.001,
        "terminate_when_unhealthy": True,
        "exclude_current_positions_from_observation": True,
        "legacy_healthy_reward": (True, False),
        "xml_file": ("walker2d.xml", "walker2d_v5.xml"),
        "gymnasium_v5_render_camera": (False, True),
        "forward_reward_weight": 1.0,
        "healthy_reward": 1.0,
        "healthy_z_min": 0.8,
        "healthy_z_max": 2.0,
        "healthy_angle_min": -1.0,
        "healthy_angle_max": 1.0,
        "velocity_min": -10.0,
        "velocity_max": 10.0,
        "reset_noise_scale": 0.005,
    },
}

# Shoal's names for the options. "name[0]" is one end of a range, and "_name_" is an option that
# only this adapter sets. Two have none: gymnasium_v5_render_camera, as the frames are Gymnasium's,
# and InvertedPendulum's healthy_reward, which EnvPool does not read.
SHARED = "frame_skip xml_file reset_noise_scale exclude_current_positions_from_observation"
HEALTH = "healthy_reward terminate_when_unhealthy"
RUNNING = "forward_reward_weight ctrl_cost_weight"


def same(*lists: str) -> dict[str, str]:
    return {name: name for name in " ".join(lists).split()}


def private(names: str) -> dict[str, str]:
    return {name: f"_{name}_" for name in names.split()}


def ends(name: str, pattern: str = "{}_range") -> dict[str, str]:
    ours = pattern.format(name)
    return {f"{name}_min": f"{ours}[0]", f"{name}_max": f"{ours}[1]"}


def private_ends(name: str) -> dict[str, str]:
    return ends(name, "_{}_range_")


def contact_cost(pattern: str) -> dict[str, str]:
    return {
        "contact_cost_weight": pattern.format("weight"),
        "contact_cost_max": pattern.format("range") + "[1]",
    }


EVERY_TASK = same(SHARED) | private("post_constraint legacy_healthy_reward")
EVERY_TASK |= {"frame_stack": FRAME_STACK}
WALKER = (
    same(RUNNING, HEALTH) | ends("healthy_z") | ends("healthy_angle") | private_ends("velocity")
)
HUMANOID = {
    "exclude_worldbody_observations": "_exclude_worldbody_",
    "exclude_root_actuator_forces": "_exclude_root_",
}
PENDULUM = private("reward_if_not_terminated")
ARM = {"ctrl_cost_weight": "reward_control_weight", "dist_cost_weight": "reward_dist_weight"}
ARM |= private("reward_after_step reset_qvel_scale")
OURS = {
    "Ant": same("ctrl_cost_weight contact_cost_weight", HEALTH)
    | ends("healthy_z")
    | ends("contact_force")
    | {"exclude_worldbody_contact_forces": "_exclude_worldbody_"},
    "Ant-v4": private("forward_reward_weight") | {"use_contact_force": "use_contact_forces"},
    "Ant-v5": same("forward_reward_weight")
    | {"use_contact_force": "include_cfrc_ext_in_observation"},
    "HalfCheetah": same(RUNNING),
    "Hopper": WALKER | ends("healthy_state"),
    "Humanoid": HUMANOID | same(RUNNING, HEALTH) | ends("healthy_z") | private("use_contact_force"),
    "Humanoid-v4": contact_cost("_contact_cost_{}_"),
    "Humanoid-v5": contact_cost("contact_cost_{}"),
    "HumanoidStandup": HUMANOID
    | same("ctrl_cost_weight")
    | private("forward_reward_weight healthy_reward"),
    "HumanoidStandup-v4": contact_cost("_impact_cost_{}_"),
    "HumanoidStandup-v5": contact_cost("impact_cost_{}"),
    "InvertedDoublePendulum": PENDULUM
    | same("healthy_reward")
    | private("constraint_obs_dim healthy_z_max")
    | private_ends("observation"),
    "InvertedPendulum": PENDULUM | private_ends("healthy_z"),
    "Pusher": ARM
    | {"near_cost_weight": "reward_near_weight"}
    | private("weighted_reward_info cylinder_dist_min")
    | private_ends("cylinder_x")
    | private_ends("cylinder_y"),
    "Reacher": ARM | private("obs_include_z_distance reset_qpos_scale reset_goal_scale"),
    "Swimmer": same(RUNNING),
    "Walker2d": WALKER,
}

# EnvPool's default is the camera "track", which is the first. These tasks have none.
FREE_CAMERAS: dict[str, dict[str, Any]] = {
    "InvertedDoublePendulum": {"camera_id": -1, "default_camera_config": {}},
    **{task: {"camera_id": -1} for task in ("InvertedPendulum", "Pusher", "Reacher")},
}


def form(entry: Entry) -> Form | None:
    task, _, version = entry.id.rpartition("-")
    if task not in TASKS or version not in ("v4", "v5"):
        return None
    ours = EVERY_TASK | OURS.get(task, {}) | OURS.get(entry.id, {})
    config = {k: v[version == "v5"] if isinstance(v, tuple) else v for k, v in TASKS[task].items()}
    defaults = {name: config.pop(name) for name in ["reward_threshold"] if name in config}
    options = {name: (ours.get(name), default) for name, default in config.items()}
    first = {k: v[0] for k, v in TASKS[task].items() if isinstance(v, tuple)}
    return Form(
        options,
        {"_envpool": True},
        defaults=defaults,
        ignored=[name for name in config if name not in ours],
        added_options=("physics", "legacy_floor"),
        default_camera=FREE_CAMERAS.get(task, {"camera_id": 0}),
        reads_assets=True,
        class_path=f"mujoco.gym.Gym{task}",
        class_defaults=first | {"post_constraint": True},
    )
