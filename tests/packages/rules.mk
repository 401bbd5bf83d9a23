# Not part of `make test`: these build the library several times, or need Wine.

.PHONY: test-packages test-windows

test-packages: dist ## install each package outside the checkout, and run a world
	MAKEFLAGS= sh tests/packages/packages.sh $(abspath $(DIST))

test-windows: $(EXTENSION) windows ## the DLL under Wine; WINDOWS_SQLITE3 is the path of sqlite3.exe
	@test -f "$(WINDOWS_SQLITE3)" || { echo "Set WINDOWS_SQLITE3 to a sqlite3.exe"; exit 1; }
	sh tests/packages/windows.sh $(SQLITE3) $(abspath $(EXTENSION)) $(abspath $(WINDOWS_SQLITE3)) \
		$(abspath $(BUILD)/windows/ecs.dll) $(MINGW)-objdump
