# The npm package, for `make dist`.

NODE_OS := $(if $(findstring mingw,$(TARGET)),win32,$(if $(findstring apple,$(TARGET)),darwin,linux))
NODE_CPU := $(patsubst x86_64,x64,$(patsubst aarch64,arm64,$(firstword $(subst -, ,$(TARGET)))))

.PHONY: npm-package
npm-package: $(EXTENSION)
	@rm -rf $(BUILD)/npm && mkdir -p $(BUILD)/npm/package/second $(DIST)
	cp ext/node/*.js ext/node/index.d.ts $(EXTENSION) $(BUILD)/npm/package
	cp $(EXTENSION) $(BUILD)/npm/package/second
	sed 's/@VERSION@/$(VERSION)/; s/@OS@/$(NODE_OS)/; s/@CPU@/$(NODE_CPU)/' \
		ext/node/package.json.in > $(BUILD)/npm/package/package.json
	tar -czf $(DIST)/sqlite-ecs-$(VERSION).tgz -C $(BUILD)/npm package
