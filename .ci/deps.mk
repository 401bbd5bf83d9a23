# `make deps GOAL...` installs the Debian packages that the goals need, and then makes them afresh.

GOALS := $(filter-out deps,$(MAKECMDGOALS))
wanted = $(filter $(1),$(or $(subst test-builds,test-packages test-aarch64 test-lean test-windows test-web,$(GOALS)),test))

PACKAGES := gcc libc6-dev libsqlite3-dev sqlite3
PACKAGES += $(if $(call wanted,test test-% soak coverage lint),libcriterion-dev locales)
PACKAGES += $(if $(call wanted,test test-% soak coverage lint bench bench-docs examples),g++)
PACKAGES += $(if $(call wanted,test test-% soak fuzz lint),clang libclang-rt-dev)
PACKAGES += $(if $(call wanted,test test-play play lint),libsdl2-dev pkg-config)
PACKAGES += $(if $(call wanted,lint format),clang-format clang-tidy mypy flake8)
PACKAGES += $(if $(call wanted,coverage),gcovr)
PACKAGES += $(if $(call wanted,test test-% dist lint),python3)
WITH_WASM := wasm playground playground-files test-web bench-web screenshot
WITH_INSPECTOR := play inspect inspector install-inspector test-web bench-web
PACKAGES += $(if $(call wanted,test-lean $(WITH_WASM)),tcl xz-utils)
PACKAGES += $(if $(call wanted,$(WITH_WASM)),emscripten)
PACKAGES += $(if $(call wanted,lint $(WITH_INSPECTOR)),libmicrohttpd-dev)
PACKAGES += $(if $(call wanted,lint-web format-web $(WITH_WASM) $(WITH_INSPECTOR)),$(if $(shell command -v npm),,npm))
PACKAGES += $(if $(call wanted,test-web bench-web screenshot),chromium fonts-dejavu-core libsdl2-dev pkg-config)
PACKAGES += $(if $(call wanted,test test-python bench-python lint),python3-numpy)
PACKAGES += $(if $(call wanted,test test-python lint),python3-matplotlib python3-tqdm)
PACKAGES += $(if $(call wanted,test-packages),cmake git pkg-config python3-venv)
PACKAGES += $(if $(call wanted,bench-node),g++ python3)
PACKAGES += $(if $(call wanted,test-aarch64),gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
PACKAGES += $(if $(call wanted,windows test-windows),gcc-mingw-w64-x86-64)
PACKAGES += $(if $(call wanted,test-windows),wine wine64)

is_installed = $(filter installed,$(shell dpkg-query -W -f '$${db:Status-Status}' $(1) 2>/dev/null))
MISSING = $(strip $(foreach name,$(sort $(PACKAGES)),$(if $(call is_installed,$(name)),,$(name))))
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: deps $(GOALS)
.NOTPARALLEL:

deps:
ifeq ($(shell command -v apt-get),)
	@echo "This is not Debian. Install what these Debian packages hold: $(sort $(PACKAGES))"
else ifneq ($(MISSING),)
	$(APT) update
	$(APT) install -y --no-install-recommends $(MISSING)
else
	@:
endif

$(GOALS): deps
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN)) $@
