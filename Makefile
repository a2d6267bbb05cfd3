PYTHON ?= python3
BIN := .venv/bin

ROS_VENV ?= .venv-ros
CONFINED := tests/ros/live/confined
ROS1_PACKAGES := iproute2 $(addprefix python3-,rospy rosmaster roslaunch rosparam \
	$(addsuffix -msgs,diagnostic geometry nav rosgraph sensor std tf2 visualization))

.PHONY: demo site test test-browsers test-docs test-models test-install browser postgresql aria-oracle \
	benchmarks benchmark-avx2 test-ros benchmark-ros ros-packages

demo: .venv/installed-plain
	$(BIN)/alongside demo

# The manual, in build/site. A broken link fails it.
site: .venv/installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --write-all --conf-dir docs . build/site
	cp build/site/README.html build/site/index.html

test: site browser postgresql aria-oracle
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Several people in the annotation app. Tests skip where Firefox or nginx is not installed.
# Firefox needs the system's libavcodec for the videos.
# Later versions of Playwright send a command that no released Firefox knows, so these tests get their own.
test-browsers: .venv/installed-dev browser postgresql
	test -d .venv/playwright || $(BIN)/pip install --quiet --target .venv/playwright playwright==1.62.0
	PYTHONPATH=.venv/playwright $(BIN)/pytest -m browsers tests/annotate

test-docs: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m manual tests/test_docs.py

test-models: .venv/installed-dev
	$(BIN)/pytest -m models

# uv takes Python 3.10 from the path, or else downloads it.
test-install: .venv/installed-dev
	$(BIN)/mypy --python-version 3.10 $(addprefix --disable-error-code=,no-any-return syntax arg-type unused-ignore)
	PATH="$$PATH:$$(pyenv prefix 3.10 2>/dev/null)/bin" $(BIN)/pytest -m install tests/install

benchmarks: .venv/installed-dev .venv/installed-peers browser benchmark-avx2
	$(BIN)/python benchmarks/planner_speed.py
	$(BIN)/alongside bench
	$(BIN)/python benchmarks/footprint.py
	$(BIN)/python benchmarks/field.py --rows walls busy-square crossing-5 crossing-10
	$(BIN)/python benchmarks/manners.py
	$(BIN)/python benchmarks/comfort.py
	$(BIN)/python benchmarks/goal_poses.py
	$(BIN)/python benchmarks/planner_scaling.py
	$(BIN)/python benchmarks/datasets.py $(JUELICH)
	$(BIN)/python benchmarks/crowd_speed.py
	$(BIN)/python benchmarks/labeller.py simulated
	$(BIN)/python benchmarks/bi3_comparison.py
	$(BIN)/python benchmarks/commands.py runs/benchmark-inputs
	$(BIN)/python benchmarks/intent_speed.py runs/benchmark-inputs
	$(BIN)/python benchmarks/annotation_load.py

# As on a processor without AVX-512, for the peers too.
benchmark-avx2: .venv/installed-peers
	NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES= XLA_FLAGS=--xla_cpu_max_isa=AVX2 ATEN_CPU_CAPABILITY=avx2 \
		$(BIN)/python benchmarks/planner_speed.py --headline

# The node and the simulator over a real roscore and real rclpy, on Debian 12. Each ROS has a venv of its own.
# ROS itself leaves sockets open and uses what Python has deprecated, hence -W.
test-ros: ros-packages $(ROS_VENV)1/installed $(ROS_VENV)2/installed
	$(CONFINED) 1 $(ROS_VENV)1/bin/python -m pytest -W ignore --show-capture=stderr tests/ros/live
	$(CONFINED) 2 $(ROS_VENV)2/bin/python -m pytest -W ignore --show-capture=stderr tests/ros/live

benchmark-ros: ros-packages $(ROS_VENV)1/installed $(ROS_VENV)2/installed
	$(CONFINED) 1 $(ROS_VENV)1/bin/python benchmarks/ros_latency.py $(OPTIONS)
	$(CONFINED) 2 $(ROS_VENV)2/bin/python benchmarks/ros_latency.py $(OPTIONS)

ros-packages:
	@dpkg -s $(ROS1_PACKAGES) >/dev/null 2>&1 || { as_root=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$as_root apt-get update -qq && $$as_root apt-get install -y -qq --no-install-recommends $(ROS1_PACKAGES); }

# Debian's packages come last on the path, so that they do not hide the venv's.
$(ROS_VENV)1/installed: pyproject.toml constraints.txt
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt --editable . hypothesis pytest
	echo /usr/lib/python3/dist-packages > $$(echo $(@D)/lib/python3.*/site-packages)/debian.pth
	touch $@

$(ROS_VENV)2/installed: pyproject.toml constraints.txt tests/ros/live/ros2-wheels.txt
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt --editable . hypothesis pytest \
		--requirement tests/ros/live/ros2-wheels.txt
	touch $@

# The report is tested in Chromium: the one on PATH, else Debian's for root, else Playwright's own.
browser: .venv/installed-dev
	@command -v chromium >/dev/null || \
	if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; \
	then apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install chromium; fi

# The annotation tests start a server of their own, and skip where PostgreSQL is not installed.
postgresql:
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || [ "$$(id -u)" != 0 ] || ! command -v apt-get >/dev/null || \
	{ apt-get update -qq && apt-get install -y -qq postgresql; }

# Meta's own readers, to check ours against. Their dependencies clash with ours, and some platforms have no wheel.
aria-oracle: .venv/installed-dev
	-$(BIN)/pip install --quiet --no-deps --only-binary :all: projectaria-tools==2.3.0

.venv/installed-%: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable "$(subst [plain],,.[$*])"
	touch $@
