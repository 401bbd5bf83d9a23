# The Node package, installed from its archive. Not part of `make test`: it downloads packages, and
# needs Node 22.18 or later on the PATH.

NODE_TESTS := $(BUILD)/node
NODE := node --disable-warning=ExperimentalWarning

# better-sqlite3 is compiled with the headers of the Node that will run it.
$(NODE_TESTS)/node_modules/.package-lock.json: tests/node/package.json
	@mkdir -p $(NODE_TESTS)
	cp $< $(NODE_TESTS)
	cd $(NODE_TESTS) && MAKEFLAGS= JOBS=max npm_config_nodedir="$$(node -p 'path.join(process.execPath, "../..")')" \
		npm install --no-audit --no-fund --loglevel=error

# The package is unpacked a second time beside the tests, where tsc and ESLint check its sources.
.PHONY: node-tests test-node bench-node
node-tests: npm-package $(NODE_TESTS)/node_modules/.package-lock.json
	rm -rf $(NODE_TESTS)/package $(NODE_TESTS)/*.ts
	cp $(filter-out %.mk %.sh,$(wildcard tests/node/*)) docs/examples/world.mjs $(NODE_TESTS)
	tar -xzf $(DIST)/sqlite-ecs-$(VERSION).tgz -C $(NODE_TESTS)
	cd $(NODE_TESTS) && rm -rf node_modules/sqlite-ecs && npm install --no-save --no-audit --no-fund \
		--loglevel=error --prefer-offline $(abspath $(DIST))/sqlite-ecs-$(VERSION).tgz

test-node: node-tests ## the Node package on node:sqlite and better-sqlite3, with tsc and ESLint
	cd $(NODE_TESTS) && node_modules/.bin/tsc && node_modules/.bin/eslint --max-warnings 0 .
	cd $(NODE_TESTS) && $(NODE) --test --test-reporter=spec *.test.ts
	sh tests/node/plain_sql.sh $(abspath $(NODE_TESTS))
	EXAMPLE_FOLDER=$(NODE_TESTS) $(PYTHON) -B tests/manual/run_script.py docs/node.md js $(NODE)

bench-node: node-tests ## arrays against rows, from Node
	cd $(NODE_TESTS) && $(NODE) bench.ts
