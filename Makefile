# The commands for building, testing and measuring Shoal. docs/checks.md describes them.
#
# Each target installs what it needs under this folder. .venv is the development environment.
# noxfile.py defines every other one, and reads the variables JAX_VERSIONS and PLUGINS.

PYTHON ?= $(shell scripts/find-python)
SEED ?= 0
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
CUDA_TESTS ?=
JAX_TESTS ?=
ARM64_TESTS ?= -m 'not long'
LONG_TESTS ?= long
PYTHON_VERSIONS ?= 3.11 3.12 3.13 3.14 3.15
NUMPY_1_PYTHONS := 3.11 3.12
GLIBC := 2.28
ARM64_PYTHON := 3.12
MICROMAMBA ?= micromamba
CLANG_FORMAT ?= $(shell command -v clang-format-14 || echo clang-format)
CLANG_TIDY ?= $(shell command -v clang-tidy-14 || echo clang-tidy)

NOX = PARALLEL='$(PARALLEL)' .venv/bin/nox --session
GPU_PYTHON := $(shell command -v python3)

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

LIBRARY := CMakeLists.txt pyproject.toml $(shell find include src -type f) \
           $(shell find python -name __pycache__ -prune -o -type f -print)
C_FILES := $(shell find include src tests examples bench -name '*.[ch]' -o -name '*.cc' -o -name '*.cu')

.PHONY: run test test-c test-python test-long test-model test-newest test-sanitizers test-arm64 \
        test-jax test-cuda stand-in test-gpu bench-gpu gpu-is-there test-gym test-gymnax \
        test-clients test-network test-quiet fuzz test-package wheel test-wheel test-old-glibc soak \
        verify verify-cuda verify-episodes verify-envpool verify-atari verify-minigrid verify-mujoco \
        verify-box2d verify-keyed verify-players test-packages test-dropped-ids lint lint-layers \
        test-arm64-c test-arm64-python arm64-tools-are-there test-macos lint-macos test-workflow \
        format golden docs site bench pins upgrade-pins clean pictures test-rust
.DELETE_ON_ERROR:

run: .venv/has-run .venv/has-shoal  ## Train an ant to run, and save its learning curve and a film
	.venv/bin/python examples/ppo_locomotion.py

test: test-c test-python  ## The C and Python tests

test-python: .venv/has-test .venv/has-shoal
	.venv/bin/python -m pytest -q $(PARALLEL) -m 'not long'

test-long: .venv/has-test .venv/has-shoal  ## The Python tests that `make test` has no time for
	.venv/bin/python -m pytest -q $(PARALLEL) -m '$(LONG_TESTS)'

test-model: .venv/has-test .venv/has-shoal  ## The pool's model test, for longer and with a new seed
	SHOAL_TESTS_PROFILE=long .venv/bin/python -m pytest -q $(PARALLEL) tests/test_pool_model.py

test-newest: .venv/has-nox  ## The Python tests with the newest of every package, and no pins
	$(NOX) newest

# The folder of NVIDIA's wheels, which hold the CUDA headers, nvcc and ptxas.
NVIDIA = $$(echo "$(CURDIR)"/.venv/lib/*/site-packages/nvidia/cu13)

# Sets up a build with the C tests: $(call configure,folder,sanitizers,further options for CMake)
configure = .venv/bin/cmake -S . -B build/$(1) -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
            -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include" -DSHOAL_WERROR=ON -DSHOAL_SANITIZE=$(2) $(3)

# Builds and runs the C tests, with the same arguments.
ctest = $(call configure,$(1),$(2),$(3)) && \
        .venv/bin/cmake --build build/$(1) && \
        .venv/bin/ctest --test-dir build/$(1) --output-on-failure --timeout 600 --parallel 2

test-c: .venv/has-test
	$(call ctest,c,)

test-sanitizers: .venv/has-test  ## The C tests under ASan with UBSan, and under TSan
	$(call ctest,asan,address$(comma)undefined$(comma)float-cast-overflow)
	$(call ctest,tsan,thread)

ROMS = "$$(.venv/bin/python -c 'import ale_py; print(ale_py.roms.get_rom_path("pong").parent)')"

ARM64_PACKAGES := build/arm64-python/lib/python$(ARM64_PYTHON)/site-packages
FOR_ARM64 := --toolchain tests/arm64/toolchain.cmake -DSHOAL_PYTHON=ON \
             -DPython_EXECUTABLE="$(CURDIR)/tests/arm64/python" \
             -DPython_INCLUDE_DIR="$(CURDIR)/build/arm64-python/include/python$(ARM64_PYTHON)"

test-arm64: test-arm64-c test-arm64-python  ## The C tests and the contract test, under qemu

arm64-tools-are-there:
	$(call need,aarch64-linux-gnu-gcc,Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross)
	$(call need,qemu-aarch64,Debian's qemu-user)

test-arm64-c: arm64-tools-are-there build/arm64-python/has-test test-c
	$(call ctest,arm64,,$(FOR_ARM64))
	build/c/tests/arm64/digests $(ROMS) > build/c/digests.txt
	qemu-aarch64 -L /usr/aarch64-linux-gnu build/arm64/tests/arm64/digests $(ROMS) > build/arm64/digests.txt
	diff build/c/digests.txt build/arm64/digests.txt
	@echo "All $$(wc -l < build/arm64/digests.txt) trajectories and streams have the same bits."

test-arm64-python: arm64-tools-are-there build/arm64-python/has-test
	$(call configure,arm64,,$(FOR_ARM64))
	.venv/bin/cmake --build build/arm64 --target _core
	rm -rf $(ARM64_PACKAGES)/shoal
	cp -R python/shoal $(ARM64_PACKAGES)
	CMAKE_INSTALL_ALWAYS=1 .venv/bin/cmake --install build/arm64 --prefix $(ARM64_PACKAGES) >/dev/null
	CC=aarch64-linux-gnu-gcc MUJOCO_GL=disable PYTHONDONTWRITEBYTECODE= tests/arm64/python \
	    -m pytest -q --timeout 1200 tests/test_contract.py $(ARM64_TESTS)

test-macos: export ZIG := $(CURDIR)/build/macos-tools/ziglang/zig
test-macos: export ZIG_GLOBAL_CACHE_DIR := $(CURDIR)/build/macos-tools/cache
test-macos: build/macos-tools/made .venv/has-shoal  ## Compile and link for macOS on arm64, with Zig
	$(call configure,macos,,--toolchain tests/macos/toolchain.cmake -DCMAKE_BUILD_TYPE=None \
	    -DSHOAL_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python" \
	    -DPython_INCLUDE_DIR="$(CURDIR)/$(<D)/python" \
	    -DPython_NumPy_INCLUDE_DIR="$(CURDIR)/$(<D)/numpy/_core/include")
	.venv/bin/cmake --build build/macos
	.venv/bin/python -m pytest -q --noconftest tests/macos/check_linking.py

test-workflow: build/actionlint/made .venv/has-nox  ## The wheels' workflow and cibuildwheel's settings
	build/actionlint/bin/actionlint .github/workflows/*.yml
	$(NOX) workflow

test-jax: build/dist/built  ## One wheel against old and new versions of JAX
	$(NOX) jax -- $(JAX_TESTS)

test-jax-%: build/dist/built
	JAX_VERSIONS=$* $(NOX) jax -- $(JAX_TESTS)

GPU_TESTS := tests/gpu/check_*.py tests/op/test_ops.py
FOR_CUDA := build/dist/built build/oldest-jax/exported stand-in

test-cuda: $(FOR_CUDA)  ## The tests of test-gpu, with JAX's CUDA plugin on the stand-in driver
	$(NOX) cuda -- $(CUDA_TESTS) $(GPU_TESTS)

test-cuda-%: $(FOR_CUDA)
	PLUGINS=$* $(NOX) cuda -- $(CUDA_TESTS) $(GPU_TESTS)

verify-cuda: test-cuda-all  ## The same on every minor version of JAX

stand-in: .venv/has-test
	.venv/bin/cmake -S . -B build/stand-in -G Ninja --log-level=WARNING -DSHOAL_TESTS=ON \
	    -DSHOAL_CUDA_INCLUDE="$(NVIDIA)/include" -DSHOAL_WERROR=ON
	.venv/bin/cmake --build build/stand-in --target stand_in_for_jax

build/oldest-jax/exported: build/dist/built tests/cuda/export_programs.py
	@mkdir -p $(@D)
	$(NOX) export -- $@

# The GPU targets work offline: they use GPU_PYTHON and its packages as they are, without nox or uv.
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

test-gym: build/dist/built  ## EnvPool's four-value callers, with gym 0.23
	$(NOX) gym

test-gymnax: build/dist/built  ## compat.gymnax beside gymnax, and under rejax's PPO
	$(NOX) gymnax

test-packages: build/dist/built  ## Box2D, ViZDoom and other packages' envs, beside SyncVectorEnv and EnvPool
	$(NOX) env_packages

test-rust: .venv/has-test .venv/has-shoal  ## The example env whose rules are in Rust
	$(call need,rustc,Debian's rustc$(comma) or Rust from rustup)
	.venv/bin/python -m pytest -q tests/user_envs/check_rust.py

test-clients: build/dist/built  ## Training libraries, of PyTorch and of JAX; a download of about 3 GB
	$(NOX) clients jax_clients

test-network: .venv/has-test .venv/has-shoal  ## Ray between network namespaces; needs root
	$(call need,ip,Debian's iproute2)
	.venv/bin/python -m pytest -q -s tests/check_network.py

test-quiet: .venv/has-test .venv/has-shoal  ## Each way of starting Ray keeps to the loopback address
	$(call need,ip,Debian's iproute2)
	.venv/bin/python -m pytest -q tests/check_quiet.py

# test_any_input, the seeded form of these fuzzers, writes their starting corpus.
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
	    $(NOX) dist -- build/manylinux/raw
	$(MANYLINUX_PATH) .venv/bin/python -m auditwheel repair --only-plat \
	    --plat manylinux_$(subst .,_,$(GLIBC))_x86_64 --wheel-dir dist build/manylinux/raw/*.whl
	cp build/manylinux/raw/*.tar.gz dist
	DIST=dist .venv/bin/python -m pytest -q --noconftest tests/package/check_files.py
	@touch $@

# The one wheel on each Python: with the newest NumPy 2 and Gymnasium, and with the oldest of both.
test-wheel: $(PYTHON_VERSIONS:%=test-wheel-newest-%) \
            $(patsubst %,test-wheel-oldest-%,$(filter $(NUMPY_1_PYTHONS),$(PYTHON_VERSIONS))) \
            test-old-glibc

FOR_WHEEL := dist/.built build/episodes.npz

test-wheel-newest-%: build/pythons/%/made $(FOR_WHEEL)
	$(NOX) 'wheel($*, newest)'

test-wheel-oldest-%: build/pythons/%/made $(FOR_WHEEL)
	$(NOX) 'wheel($*, oldest)'

test-old-glibc: build/pythons/3.11/made $(FOR_WHEEL)
	EXPECTED_GLIBC=$(GLIBC) $(NOX) old_glibc

build/episodes.npz: .venv/has-test tests/package/record_episodes.py
	.venv/bin/python tests/package/record_episodes.py $@

soak: .venv/has-test .venv/has-shoal  ## Everything at once for SOAK_SECONDS=600; no memory; large sizes
	.venv/bin/python -m pytest -q -s tests/soak/check_*.py

verify-episodes: .venv/has-test .venv/has-shoal  ## Many episodes against Gymnasium
	PYTHONPATH=scripts:tests .venv/bin/python tests/envs/classic_control/verify_episodes.py

verify-envpool: .venv/has-test .venv/has-shoal build/newer-envpool/made  ## Every key and class against EnvPool
	.venv/bin/python -m pytest -q $(PARALLEL) tests/compat/check_envpool.py
	PYTHONPATH=build/newer-envpool .venv/bin/python -m pytest -q tests/compat/check_newer_envpool.py

verify-atari: .venv/has-test .venv/has-shoal  ## Every game against ALE and EnvPool; SEED=n varies it
	PYTHONPATH=tests .venv/bin/python tests/envs/atari/verify_atari.py --seed $(SEED)

test-dropped-ids: build/dist/built  ## The Minigrid ids that its package has dropped, against version 3.3
	$(NOX) dropped_ids

verify-minigrid: .venv/has-test .venv/has-shoal test-dropped-ids  ## Whole episodes of every Minigrid and BabyAI id
	.venv/bin/python -m pytest -q $(PARALLEL) tests/envs/minigrid/check_whole_episodes.py \
	    tests/envs/babyai/check_whole_episodes.py

verify-box2d: .venv/has-test .venv/has-shoal  ## A thousand episodes of each Box2D id against Gymnasium
	.venv/bin/python -m pytest -q -rP $(PARALLEL) --timeout 1200 tests/envs/box2d/check_episodes.py

verify-keyed: .venv/has-test .venv/has-shoal  ## MinAtar, bsuite, misc and Craftax against their references
	.venv/bin/python -m pytest -q $(PARALLEL) --timeout 1200 tests/envs/minatar/check_*.py \
	    tests/envs/gymnax/check_*.py tests/envs/craftax/check_*.py
	SHOAL_TESTS_SLOW_REFERENCES=1 .venv/bin/python -m pytest -q $(PARALLEL) --timeout 1200 \
	    tests/test_contract.py tests/test_contract_references.py tests/test_single_env.py \
	    tests/test_vector_env.py -k 'MinAtar or bsuite or misc or Craftax'

verify-players: .venv/has-test .venv/has-shoal  ## Pgx's games and MPE2's tasks against their references
	.venv/bin/python -m pytest -q $(PARALLEL) --timeout 1200 tests/envs/pgx/check_*.py \
	    tests/envs/mpe2/check_*.py

verify-mujoco: verify-mujoco-oldest verify-mujoco-newest  ## Every MuJoCo id, and the fast physics

verify-mujoco-%: build/dist/built
	$(NOX) 'mujoco($*)'

verify: lint test test-quiet test-long test-model test-newest test-sanitizers test-jax test-gym \
        test-gymnax test-package verify-cuda test-clients test-network test-wheel test-arm64 fuzz \
        soak verify-episodes verify-envpool verify-atari verify-minigrid verify-mujoco verify-keyed \
        verify-box2d verify-players test-packages test-macos lint-macos test-workflow test-rust

lint-layers: .venv/has-test  ## Python's imports and C's includes keep to the layers
	.venv/bin/python scripts/check_imports.py
	.venv/bin/python scripts/check_layers.py
	.venv/bin/python scripts/check_system_layer.py

site: .venv/has-test  ## Build the manual in build/site, and check its links
	.venv/bin/mkdocs build --strict

lint: .venv/has-test lint-layers site  ## The layers, the manual, ruff, mypy, clang-format and clang-tidy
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

lint-macos: .venv/has-test  ## mypy again, with only what Python's library has on macOS
	.venv/bin/mypy --platform darwin --cache-dir .mypy_cache/darwin

format: .venv/has-test
	.venv/bin/ruff format
	.venv/bin/ruff check --fix
	@$(CLANG_FORMAT) -i $(C_FILES)

golden: .venv/has-test .venv/has-shoal  ## Store the hashes, snapshots and pickles of new ids
	.venv/bin/python -m pytest -q tests/test_families.py -k 'the_catalog or members'
	PYTHONPATH=tests .venv/bin/python tests/golden.py

docs: .venv/has-test .venv/has-shoal  ## Rewrite the list of envs
	.venv/bin/python scripts/list_envs.py

pictures: .venv/has-test .venv/has-shoal  ## Redraw the picture of each family
	.venv/bin/python scripts/draw_envs.py

bench: .venv/has-nox build/newer-envpool/made  ## Measure all, or one PART, for the docs
	$(if $(filter-out brax,$(PART)),,$(NOX) bench_brax)
	$(if $(filter brax,$(PART)),,$(NOX) bench -- $(PART))

pins: .venv/has-nox  ## Pin new dependencies in constraints.txt, and drop unused ones
	$(NOX) pins

upgrade-pins: .venv/has-nox  ## Move every pin to the newest version
	$(NOX) pins -- upgrade

clean:
	rm -rf .venv build dist

# Set-up. Each has-* file is a stamp, which records that something is installed.

comma := ,

# Stops with advice if a program is missing: $(call need,program,where to get it)
need = @command -v $(1) >/dev/null || { echo "$@ needs $(1). Install $(2)." >&2; exit 1; }

# Makes a conda environment from conda-forge: $(call from_conda,folder,packages)
define from_conda
$(call need,$(MICROMAMBA),it from conda-forge$(comma) or pass MICROMAMBA=path)
rm -rf $(1)
$(MICROMAMBA) create -qy --override-channels -c conda-forge -p "$(CURDIR)/$(1)" $(2)
endef

# The wheel's compiler: GCC 12, as in the benchmarks, with an old glibc as its sysroot. Its specs file
# is removed, because it would put this folder in the wheel's run path.
build/manylinux/has-compiler:
	$(call from_conda,$(@D)/compiler,gcc_impl_linux-64=12 sysroot_linux-64=$(GLIBC) patchelf)
	rm -f $(@D)/compiler/lib/gcc/*/*/specs
	@touch $@

.PRECIOUS: build/pythons/%/made
build/pythons/%/made:
	$(call from_conda,$(@D),python=$*)
	@touch $@

build/arm64-python/made:
	$(call from_conda,$(@D),--platform linux-aarch64 python=$(ARM64_PYTHON))
	@touch $@

build/arm64-python/has-test: build/arm64-python/made .venv/has-test
	$(NOX) arm64_packages -- $(ARM64_PYTHON) $(ARM64_PACKAGES)
	@touch $@

build/macos-tools/made: .venv/has-test tests/macos/copy_python_headers.py
	$(NOX) macos_tools -- $(@D)
	.venv/bin/python tests/macos/copy_python_headers.py $(@D)/python
	@touch $@

build/actionlint/made:
	$(call from_conda,$(@D),actionlint=1.7)
	@touch $@

# The newest EnvPool, for the benchmarks and for gymnax's and MPE2's ids. It is kept apart from the
# pinned one, since the assets that it requires are not on PyPI. Only dm_control's tasks need those.
build/newer-envpool/made: .venv/has-pip
	.venv/bin/python -m pip install -q --no-deps --upgrade --target $(@D) envpool==1.2.9
	@touch $@

.venv/has-pip:
	@test -n "$(PYTHON)"
	"$(PYTHON)" -m venv $(@D)
	@touch $@

# pip installs only nox and uv, which install the rest.
.venv/has-nox: .venv/has-pip constraints.txt
	.venv/bin/python -m pip install -q -c constraints.txt nox uv
	@touch $@

.venv/has-run: .venv/has-nox
.venv/has-test: .venv/has-run
.venv/has-run .venv/has-test: pyproject.toml noxfile.py
	@echo "Installing dependencies in $(@D). The first time, this takes a minute or two."
	$(NOX) 'develop($(patsubst has-%,%,$(@F)))'
	@touch $@

.venv/has-shoal: .venv/has-run $(LIBRARY)
	$(NOX) editable
	@touch $@

build/dist/built: .venv/has-test $(LIBRARY) README.md
	rm -rf build/dist
	$(NOX) dist -- build/dist
	@touch $@
