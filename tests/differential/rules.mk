# Generated statements on both executors, with the processor's best kernels and the portable ones.

DIFFERENTIAL_SOURCES := $(wildcard tests/differential/*.c) $(CORE_SOURCES) $(EXT_SOURCES)
KERNEL_CHOICE := src/native/kernels/avx2.c src/spatial/order.c src/spatial/within.c
$(eval $(call build_rule,portable,$$(CFLAGS) -DSQE_PORTABLE_KERNELS))
$(call objects,static,$(wildcard tests/differential/*.c)): INCLUDES += -Itests

# $(call differential_rules,PROGRAM,BUILD_NAME,LINK_FLAGS)
define differential_rules
$$(BUILD)/$(1): $$(call objects,$(2),$$(DIFFERENTIAL_SOURCES))
$$(BUILD)/$(1)-portable: $$(call objects,portable,$$(KERNEL_CHOICE)) \
		$$(call objects,$(2),$$(filter-out $$(KERNEL_CHOICE),$$(DIFFERENTIAL_SOURCES)))
$$(BUILD)/$(1) $$(BUILD)/$(1)-portable:
	$$(QUIET)$$(CC) $(3) $$(LDFLAGS) $$^ $$(SQLITE_LIBS) $$(SYSTEM_LIBS) -o $$@
endef
$(eval $(call differential_rules,test-differential,checked,$$(SANITIZE)))
$(eval $(call differential_rules,soak-differential,static,))

.PHONY: test-differential soak-differential
test-differential: $(BUILD)/test-differential $(BUILD)/test-differential-portable ## the native executor against SQLite
	$(BUILD)/test-differential 2500 1
	$(BUILD)/test-differential-portable 2000 1000
	test "$$($(BUILD)/test-differential 500 2000 | grep digest)" = \
		"$$($(BUILD)/test-differential-portable 500 2000 | grep digest || echo none)"
test: test-differential

soak-differential: $(BUILD)/soak-differential $(BUILD)/soak-differential-portable
	$(BUILD)/soak-differential 500000 100000
	$(BUILD)/soak-differential-portable 500000 200000
soak: soak-differential
