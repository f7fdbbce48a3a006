# `make demo` and `make test` need Debian or Ubuntu on x86_64, with Python 3.10 to 3.14, and no ROS.
PYTHON ?= $(shell command -v python$(file <.python-version) || echo python3)
DATA ?= ../shared/data
SHELL := /bin/bash
.SHELLFLAGS := -ec
.DELETE_ON_ERROR:
# Many containers set this. Each of the tests' hundreds of processes would then compile what it imports.
unexport PYTHONDONTWRITEBYTECODE

ROS := . .venv/ros.bash &&
PYTEST := $(ROS) PEDBAYES_DATA=$(DATA) python -m pytest
FOLDERS := pedbayes_ros launch config msg srv kernel resource
LIBRARY_TESTS := test/test_sensor.py test/cli/test_robot_bags.py
SOURCES := $(shell find $(FOLDERS) -type f -not -name '*.pyc' -not -name '*.so')

.PHONY: setup demo test test-kilted test-pip test-arm lint docs torch model peers
setup: .venv/built

demo: .venv/built .venv/vtest.avi
	$(ROS) python examples/demo.py .venv/vtest.avi out/demo.mp4

test: .venv/built .venv/dev .venv/vtest.avi
ifdef ARGS
	$(PYTEST) $(ARGS)
else
	$(PYTEST) --numprocesses 3 --dist worksteal
endif

test-kilted: .venv-kilted/built .venv/vtest.avi
	. .venv-kilted/ros.bash && python -c 'import rclpy, pedbayes_ros.msg' \
		&& python -m pytest test/nodes/test_lockstep.py::test_the_static_graph_on_a_bag_of_a_video $(LIBRARY_TESTS)

# The package as pip installs it, beside the newest NumPy and OpenCV. The tests are told not to import the checkout.
test-pip: .venv-pip/installed .venv/vtest.avi
	PATH=$(CURDIR)/.venv-pip/bin:$$PATH pytest -o pythonpath=test $(LIBRARY_TESTS)

test-arm: .venv/core .venv/vtest.avi
	resource/test_on_arm.sh .venv-arm

lint: .venv/dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

docs: .venv/built
	$(ROS) python docs/reference.py > docs/reference.md

torch: .venv/dev
	.venv/bin/pip install -q --no-compile -r requirements/train.txt

model: torch
	.venv/bin/python -m benchmarks.default_model $(DATA) $(ARGS)

# BoT-SORT, for the benchmarks. Its own dependencies would bring a second OpenCV.
peers: .venv/dev
	.venv/bin/pip install -q -c requirements/ros.txt av 'pydeprecate<0.17' requests rich
	.venv/bin/pip install -q --no-deps supervision==0.34.5 trackers==2.6.1

.venv/ros.bash: requirements/ros.txt
.venv-kilted/ros.bash: requirements/kilted.txt
# ROS runs on the system's Python, so this build does too.
.venv-kilted/ros.bash: private PYTHON = /usr/bin/python3
.venv/ros.bash .venv-kilted/ros.bash: requirements/common.txt resource/ros.bash
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 15) or sys.exit("ROS has no wheels for this Python: install 3.14")'
	resource/system_packages.sh $(PYTHON)
	$(PYTHON) -m venv $(@D)
	touch $(@D)/COLCON_IGNORE
	$(@D)/bin/pip install -q $(addprefix -r ,$(filter %.txt,$^)) 'pybind11>=2.12'
	@# The wheels' CMake exports name include folders of the machine that built them.
	sed -i -E 's#(INTERFACE_INCLUDE_DIRECTORIES) "/opt/python/[^"]*"#\1 ""#' \
		$(@D)/share/*/cmake/export_*__rosidl_generator_pyExport.cmake
	cp resource/ros.bash $@

.venv-kilted/core: .venv-kilted/ros.bash
	.venv-kilted/bin/pip install -q --no-compile -c requirements/kilted.txt \
		click defusedxml pillow pyyaml rosbags scipy threadpoolctl tqdm
	touch $@

.venv-pip/installed: .venv/ros.bash setup.py setup.cfg CMakeLists.txt $(SOURCES)
	$(PYTHON) -m venv $(@D)
	touch $(@D)/COLCON_IGNORE
	$(@D)/bin/pip install -q --no-compile . pytest
	touch $@

.venv/core: .venv/ros.bash setup.py setup.cfg CMakeLists.txt $(wildcard kernel/*)
	.venv/bin/pip install -q -c requirements/ros.txt -e .
	touch $@

.venv/dev: .venv/core requirements/dev.txt
	.venv/bin/pip install -q -r requirements/dev.txt
	@# Its own dependencies would bring a second OpenCV.
	.venv/bin/pip install -q --no-deps trackeval==1.3.0
	.venv/bin/pip install -q --no-deps --no-compile --upgrade --target .venv/stubs 'numpy<2.6'
	touch $@

# colcon builds a copy, since CMake refuses a NumPy that lies inside the source folder.
.venv/built .venv-kilted/built: %/built: %/core package.xml CMakeLists.txt $(SOURCES)
	rm -rf $*/src && mkdir $*/src && cp -a CMakeLists.txt package.xml pyproject.toml test examples docs $(FOLDERS) $*/src
	. $*/ros.bash && colcon --log-base $*/log build --base-paths $*/src --build-base $*/build --install-base $*/install \
		--cmake-args -DPython3_EXECUTABLE=$(CURDIR)/$*/bin/python -Wno-dev --no-warn-unused-cli
	touch $@

# Only the one video is taken out of the package, which is not installed.
.venv/vtest.avi: | .venv/ros.bash
	cd .venv && { apt-get download opencv-doc || { $$([ $$UID = 0 ] || echo sudo) apt-get update && apt-get download opencv-doc; }; }
	dpkg-deb --fsys-tarfile .venv/opencv-doc_*.deb | tar -xO --wildcards '*/examples/data/vtest.avi' > $@
	rm .venv/opencv-doc_*.deb
