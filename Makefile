# Every target sets up what it needs, in virtual environments under this folder.

PYTHON ?= $(shell scripts/find-python)
SEED ?= 0
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
JAX_VERSIONS ?= 0.6 0.8 0.10 newest
PLUGINS ?= 0.11.2 newest
EVERY_PLUGIN := 0.6-cuda12 0.7 0.8 0.9 0.10 0.11.1 0.11.2 0.12.0 0.12 newest-cuda12
CUDA_TESTS ?=
PYTHON_VERSIONS ?= 3.11 3.12 3.13 3.14 3.15
NUMPY_1_PYTHONS := 3.11 3.12
GLIBC := 2.28
MICROMAMBA ?= micromamba
CLANG_FORMAT ?= $(shell command -v clang-format-14 || echo clang-format)
CLANG_TIDY ?= $(shell command -v clang-tidy-14 || echo clang-tidy)

GPU_PYTHON := $(shell command -v python3)

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

LIBRARY := CMakeLists.txt pyproject.toml $(shell find include src -type f) \
           $(shell find python -name __pycache__ -prune -o -type f -print)
C_FILES := $(shell find include src tests examples bench -name '*.[ch]' -o -name '*.cc' -o -name '*.cu')

.PHONY: run test test-long verify-mujoco verify-minigrid test-c test-python test-sanitizers test-jax test-gym test-gymnax test-clients test-network test-quiet \
        test-cuda verify-cuda test-gpu bench-gpu gpu-is-there \
        wheel test-wheel test-old-glibc test-arm64 soak docs \
        test-package fuzz verify-episodes verify-atari verify lint format bench clean
.DELETE_ON_ERROR:

run: .venv/has-run .venv/has-shoal  ## Train PPO on CartPole, and save its learning curve
	.venv/bin/python examples/ppo_cartpole.py

test: test-c test-python  ## The C and Python tests

test-python: .venv/has-test .venv/has-shoal
	.venv/bin/python -m pytest -q $(PARALLEL) -m 'not long'

test-long: .venv/has-test .venv/has-shoal  ## The Python tests that `make test` has no time for
	.venv/bin/python -m pytest -q $(PARALLEL) -m long

# NVIDIA's wheels: the headers, nvcc and ptxas.
NVIDIA = $$(echo "$(CURDIR)"/.venv/lib/*/site-packages/nvidia/cu13)

# $(call ctest,folder,sanitizers,further options for CMake)
ctest = .venv/bin/cmake -S . -B build/$(1) -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
            -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include" -DSHOAL_WERROR=ON -DSHOAL_SANITIZE=$(2) $(3) && \
        .venv/bin/cmake --build build/$(1) && \
        .venv/bin/ctest --test-dir build/$(1) --output-on-failure --timeout 600

test-c: .venv/has-test
	$(call ctest,c,)

test-sanitizers: .venv/has-test  ## The C tests under ASan with UBSan, and under TSan
	$(call ctest,asan,address$(comma)undefined$(comma)float-cast-overflow)
	$(call ctest,tsan,thread)

ROMS = "$$(.venv/bin/python -c 'import ale_py; print(ale_py.roms.get_rom_path("pong").parent)')"

test-arm64: .venv/has-test test-c  ## The C tests under qemu, and the same bits as this machine's
	$(call need,aarch64-linux-gnu-gcc,Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross)
	$(call need,qemu-aarch64,Debian's qemu-user)
	$(call ctest,arm64,,--toolchain tests/arm64/toolchain.cmake)
	build/c/tests/arm64/digests $(ROMS) > build/c/digests.txt
	qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm64/tests/arm64/digests $(ROMS) > build/arm64/digests.txt
	diff build/c/digests.txt build/arm64/digests.txt
	@echo "All $$(wc -l < build/arm64/digests.txt) trajectories and streams have the same bits."

test-jax: $(JAX_VERSIONS:%=test-jax-%)  ## One wheel against old and new versions of JAX

test-jax-%: build/dist/built
	"$(PYTHON)" -m venv build/jax-$*
	build/jax-$*/bin/pip install -q --upgrade pytest pytest-timeout gymnasium dm-env ale-py \
	    flatbuffers pytest-xdist triton nvidia-cuda-nvrtc mujoco imageio lxml pyparsing \
	    '$(if $(filter newest,$*),jax,jax==$*.*)'
	build/jax-$*/bin/pip install -q --no-deps --upgrade dm_control
	build/jax-$*/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	build/jax-$*/bin/python -m pytest -q $(PARALLEL) tests/xla tests/op tests/test_contract.py \
	    tests/compat/test_envpool_callers.py tests/compat/test_gymnax.py

GPU_TESTS := tests/gpu/check_*.py tests/op/test_ops.py

test-cuda: $(PLUGINS:%=test-cuda-%)  ## The tests of test-gpu, with JAX's CUDA plugin on the stand-in driver

verify-cuda: $(EVERY_PLUGIN:%=test-cuda-%)  ## The same on every minor version of JAX

# A plugin is named by the start of its version, or as the newest, and is CUDA 13's unless it says
# otherwise. It is installed without NVIDIA's libraries, which are 3 GB and need a real driver.
cuda_major = $(if $(findstring -cuda12,$*),12,13)
plugin = jax-cuda$(cuda_major)-plugin
plugin_version = $(patsubst %,==%.*,$(filter-out newest,$(*:-cuda12=)))
nvidia_tools = $(foreach tool,nvcc nvrtc,nvidia-cuda-$(tool)$(if $(findstring -cuda12,$*),-cu12))
STAND_IN := build/stand-in/tests/cuda/stand_in
cuda_pytest = PATH="$(NVIDIA)/bin:$$PATH" LIBRARY_PATH="$(NVIDIA)/lib" \
              SHOAL_TESTS_CACHE="$(CURDIR)/build/stand-in/cache" JAX_SKIP_CUDA_CONSTRAINTS_CHECK=1 \
              build/cuda-$*/bin/python -m pytest -q -rsfE --capture=sys $(PARALLEL)

test-cuda-%: build/dist/built build/oldest-jax/exported stand-in
	"$(PYTHON)" -m venv build/cuda-$*
	build/cuda-$*/bin/pip install -q --no-compile --upgrade '$(plugin)$(plugin_version)'
	build/cuda-$*/bin/pip install -q --no-compile --upgrade pytest pytest-timeout pytest-xdist gymnasium \
	    ale-py dm-env flatbuffers triton $(nvidia_tools) \
	    "jax==$$(build/cuda-$*/bin/pip show $(plugin) | sed -n 's/^Version: //p')"
	build/cuda-$*/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	STAND_IN_DIR="$(CURDIR)/$(STAND_IN)" EXPORTED=build/oldest-jax/exported \
	    PYTHONPATH="$(CURDIR)/tests/cuda/stand_in/for_jax:$(CURDIR)/tests" $(cuda_pytest) -p cuda.beyond \
	    $(CUDA_TESTS) $(GPU_TESTS) tests/cuda/check_driver.py tests/cuda/check_interpreter.py
	$(cuda_pytest) tests/cuda/check_no_card.py

.PHONY: stand-in
stand-in: .venv/has-test
	.venv/bin/cmake -S . -B build/stand-in -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
	    -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include" -DSHOAL_WERROR=ON
	.venv/bin/cmake --build build/stand-in --target stand_in_for_jax

build/oldest-jax/exported: build/dist/built tests/cuda/export_programs.py
	"$(PYTHON)" -m venv $(@D)
	$(@D)/bin/pip install -q pytest gymnasium flatbuffers 'jax==0.6.*' 'triton==3.4.*' \
	    nvidia-cuda-nvrtc-cu12
	$(@D)/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	PYTHONPATH=tests $(@D)/bin/python tests/cuda/export_programs.py $@

# These two use GPU_PYTHON and its packages as they are, and no network.
on_gpu = PYTHONPATH="build/gpu:$(1):$$PYTHONPATH" "$(GPU_PYTHON)"

test-gpu: build/gpu/built  ## The tests that need a GPU
	$(call on_gpu,tests) -m pytest -q -rs $(GPU_TESTS)

bench-gpu: build/gpu/built  ## Measure on a GPU, for the docs
	$(call on_gpu,scripts) bench/gpu.py

gpu-is-there:
	@"$(GPU_PYTHON)" scripts/check_for_gpu.py

build/gpu/built: $(LIBRARY) | gpu-is-there
	"$(GPU_PYTHON)" -m pip install -q --no-index --no-build-isolation --no-deps --upgrade \
	    --target $(@D) -C build-dir=build/python.gpu .
	@touch $@

# gym 0.23 imports distutils, which only setuptools still has.
test-gym: build/dist/built  ## EnvPool's four-value callers, with gym 0.23
	"$(PYTHON)" -m venv build/gym
	build/gym/bin/pip install -q pytest pytest-timeout gymnasium dm-env ale-py jax setuptools \
	    gym==0.23.1
	build/gym/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	build/gym/bin/python -m pytest -q tests/compat/test_envpool_callers.py

test-gymnax: build/dist/built  ## compat.gymnax beside gymnax, and under rejax's PPO
	"$(PYTHON)" -m venv build/gymnax
	build/gymnax/bin/pip install -q pytest pytest-timeout ale-py rejax
	build/gymnax/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	build/gymnax/bin/python -m pytest -q tests/compat/check_gymnax.py tests/compat/test_gymnax.py

test-clients: build/dist/built  ## Stable-Baselines3, Tianshou and TorchRL; a download of about 3 GB
	"$(PYTHON)" -m venv build/clients
	build/clients/bin/pip install -q pytest pytest-timeout ale-py pygame-ce stable-baselines3 \
	    tianshou torchrl gym==0.26.2 treevalue
	build/clients/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	build/clients/bin/python -m pytest -q tests/compat/check_clients.py

test-network: .venv/has-test .venv/has-shoal  ## Ray between network namespaces; needs root
	$(call need,ip,Debian's iproute2)
	.venv/bin/python -m pytest -q -s tests/check_network.py

test-quiet: .venv/has-test .venv/has-shoal  ## Each way of starting Ray keeps to the loopback address
	$(call need,ip,Debian's iproute2)
	$(call need,strace,Debian's strace)
	.venv/bin/python -m pytest -q tests/check_quiet.py

# The seeded test writes the first corpus.
fuzz: .venv/has-test  ## libFuzzer on the snapshot reader and on arbitrary state; needs Clang
	.venv/bin/cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
	    -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include" \
	    -DCMAKE_C_COMPILER=$(FUZZ_CC) -DSHOAL_SANITIZE=fuzzer-no-link,address,undefined
	.venv/bin/cmake --build build/fuzz --target test_any_input fuzz_snapshot fuzz_state
	mkdir -p build/fuzz/snapshot build/fuzz/state
	cd build/fuzz && tests/test_any_input --corpus
	cd build/fuzz && tests/fuzz_snapshot -max_total_time=$(FUZZ_SECONDS) -timeout=30 snapshot
	cd build/fuzz && tests/fuzz_state -max_total_time=$(FUZZ_SECONDS) -timeout=30 state

test-package: .venv/has-test .venv/has-shoal build/dist/built  ## Install the wheel, the sdist and the git URL
	DIST=build/dist .venv/bin/python -m pytest -q tests/package/check_files.py \
	    tests/package/check_installs.py

wheel: dist/.built  ## The manylinux wheel and the sdist, in dist/; needs micromamba

MANYLINUX_PATH = PATH="$(CURDIR)/build/manylinux/compiler/bin:$$PATH"

dist/.built: build/manylinux/has-compiler .venv/has-test $(LIBRARY) README.md \
             tests/package/check_files.py
	rm -rf dist build/manylinux/raw
	$(MANYLINUX_PATH) CC=x86_64-conda-linux-gnu-gcc CFLAGS= LDFLAGS= \
	    .venv/bin/python -m build --outdir build/manylinux/raw
	$(MANYLINUX_PATH) .venv/bin/python -m auditwheel repair --only-plat \
	    --plat manylinux_$(subst .,_,$(GLIBC))_x86_64 --wheel-dir dist build/manylinux/raw/*.whl
	cp build/manylinux/raw/*.tar.gz dist
	DIST=dist .venv/bin/python -m pytest -q --noconftest tests/package/check_files.py
	@touch $@

# The one wheel on each Python: with the newest NumPy 2 and Gymnasium, and with the oldest of both.
test-wheel: $(PYTHON_VERSIONS:%=test-wheel-newest-%) \
            $(patsubst %,test-wheel-oldest-%,$(filter $(NUMPY_1_PYTHONS),$(PYTHON_VERSIONS))) \
            test-old-glibc

# $(call check_wheel,Python's version,environment,what to install beside the wheel)
check_wheel = build/pythons/$(1)/bin/python -m venv --clear $(2) && \
              $(2)/bin/pip install -q --only-binary :all: --no-compile pytest pytest-timeout $(3) dist/*.whl && \
              $(2)/bin/python $(WHEEL_CHECKS)
WHEEL_CHECKS := -m pytest -q --noconftest tests/package/check_wheel.py

test-wheel-newest-%: build/pythons/%/made dist/.built build/episodes.npz
	$(call check_wheel,$*,build/newest-$*,'numpy==2.*')

test-wheel-oldest-%: build/pythons/%/made dist/.built build/episodes.npz
	$(call check_wheel,$*,build/oldest-$*,numpy==1.26.0 gymnasium==1.1.0)

# The compiler's sysroot is a whole glibc, whose loader can run Python. The system's libgcc is too new
# for it, so that comes from Python's folder.
SYSROOT := build/manylinux/compiler/x86_64-conda-linux-gnu/sysroot

test-old-glibc: test-wheel-oldest-3.11
	EXPECTED_GLIBC=$(GLIBC) $(SYSROOT)/lib64/ld-linux-x86-64.so.2 \
	    --library-path $(SYSROOT)/lib64:build/pythons/3.11/lib build/oldest-3.11/bin/python $(WHEEL_CHECKS)

build/episodes.npz: .venv/has-test tests/package/record_episodes.py
	.venv/bin/python tests/package/record_episodes.py $@

soak: .venv/has-test .venv/has-shoal  ## Everything at once for SOAK_SECONDS=600; no memory; large sizes
	.venv/bin/python -m pytest -q -s tests/soak/check_*.py

verify-episodes: .venv/has-test .venv/has-shoal  ## Many episodes against Gymnasium
	PYTHONPATH=scripts:tests .venv/bin/python tests/envs/verify_episodes.py

verify-atari: .venv/has-test .venv/has-shoal  ## Every game against ALE and EnvPool; SEED=n varies it
	PYTHONPATH=tests .venv/bin/python tests/envs/atari/verify_atari.py --seed $(SEED)

verify-minigrid: .venv/has-test .venv/has-shoal  ## Whole episodes of every Minigrid id
	.venv/bin/python -m pytest -q $(PARALLEL) tests/envs/minigrid/check_whole_episodes.py

verify-mujoco: verify-mujoco-oldest verify-mujoco-newest  ## Whole episodes of every MuJoCo id

# The last of each is installed without its own list. The old dm_control needs numpy.in1d.
mujoco_oldest := mujoco==3.3.0 'numpy<2.4' dm_control==1.0.28
mujoco_newest := mujoco dm_control

verify-mujoco-%: build/dist/built
	"$(PYTHON)" -m venv build/mujoco-$*
	build/mujoco-$*/bin/pip install -q --upgrade 'pip>=25.1'
	build/mujoco-$*/bin/pip install -q --upgrade --group dm-control $(filter-out dm_control%,$(mujoco_$*)) \
	    pytest pytest-timeout pytest-xdist gymnasium ale-py jax
	build/mujoco-$*/bin/pip install -q --no-deps --upgrade $(lastword $(mujoco_$*))
	build/mujoco-$*/bin/pip install -q --no-deps --force-reinstall build/dist/*.whl
	build/mujoco-$*/bin/python -m pytest -q $(PARALLEL) tests/envs/mujoco/*_*.py

verify: lint test test-quiet test-long test-sanitizers test-jax test-gym test-gymnax test-package verify-cuda \
        test-clients test-network test-wheel test-arm64 fuzz soak verify-episodes verify-atari \
        verify-minigrid verify-mujoco

lint: .venv/has-test  ## ruff, mypy, clang-format and clang-tidy
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	.venv/bin/cmake -S . -B build/lint -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
	    -DSHOAL_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python" \
	    -DSHOAL_JAX_INCLUDE="$$(.venv/bin/python -c 'import jax; print(jax.ffi.include_dir())')" \
	    -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include"
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -n 1 -P "$$(getconf _NPROCESSORS_ONLN)" $(CLANG_TIDY) --quiet -p build/lint \
	    --extra-arg=-fno-caret-diagnostics

format: .venv/has-test
	.venv/bin/ruff format
	.venv/bin/ruff check --fix
	@$(CLANG_FORMAT) -i $(C_FILES)

docs: .venv/has-test .venv/has-shoal  ## Rewrite the list of envs
	.venv/bin/python scripts/list_envs.py

bench: .venv-bench/has-bench .venv-bench/has-shoal  ## Measure all, or one PART, for the docs
	.venv-bench/bin/pip install -q --no-deps gymnax xminigrid
	PYTHONPATH=scripts .venv-bench/bin/python bench/run.py $(PART)

clean:
	rm -rf .venv .venv-bench build dist

# Set-up. Each has-* file records that something is installed in its environment.

comma := ,

# $(call need,program,where to get it)
need = @command -v $(1) >/dev/null || { echo "$@ needs $(1). Install $(2)." >&2; exit 1; }

# $(call from_conda,folder,packages)
define from_conda
$(call need,$(MICROMAMBA),it from conda-forge$(comma) or pass MICROMAMBA=path)
rm -rf $(1)
$(MICROMAMBA) create -qy --override-channels -c conda-forge -p "$(CURDIR)/$(1)" $(2)
endef

# GCC 12, as in the benchmarks, over an old glibc. Its specs file would put this folder in the
# wheel's run path, and the built-in specs serve without it.
build/manylinux/has-compiler:
	$(call from_conda,$(@D)/compiler,gcc_impl_linux-64=12 sysroot_linux-64=$(GLIBC) patchelf)
	rm -f $(@D)/compiler/lib/gcc/*/*/specs
	@touch $@

.PRECIOUS: build/pythons/%/made
build/pythons/%/made:
	$(call from_conda,$(@D),python=$*)
	@touch $@

.venv/has-pip .venv-bench/has-pip:
	@test -n "$(PYTHON)"
	"$(PYTHON)" -m venv $(@D)
	$(@D)/bin/python -m pip install -q 'pip>=25.1'
	@touch $@

.venv/has-run: .venv/has-pip
.venv/has-test: .venv/has-run
.venv-bench/has-bench: .venv-bench/has-pip
.venv/has-run .venv/has-test .venv-bench/has-bench: pyproject.toml
	@echo "Installing dependencies in $(@D). The first time, this takes a minute or two."
	$(@D)/bin/pip install -q --group $(patsubst has-%,%,$(@F))
	$(if $(filter-out has-run,$(@F)),$(@D)/bin/pip install -q --no-deps dm_control)
	@touch $@

.venv/has-shoal: .venv/has-run
.venv-bench/has-shoal: .venv-bench/has-bench
.venv/has-shoal .venv-bench/has-shoal: $(LIBRARY)
	$(@D)/bin/pip install -q --no-build-isolation --no-deps -C build-dir=build/python$(@D) -e .
	@touch $@

build/dist/built: .venv/has-test $(LIBRARY) README.md
	rm -rf build/dist
	.venv/bin/python -m build --outdir build/dist
	@touch $@
