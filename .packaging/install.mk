PREFIX ?= /usr/local
DESTDIR ?=
ROOT = $(DESTDIR)$(PREFIX)
MAINTAINER ?= weir maintainers
ARCHITECTURE = $(shell dpkg --print-architecture)

.PHONY: install install-library uninstall dist deb

install-library: library ## libweir, its headers and weir.pc alone
	install -d "$(ROOT)/include/weir" "$(ROOT)/lib/pkgconfig"
	install -m 644 core/include/weir/*.h "$(ROOT)/include/weir"
	install -m 644 $(BUILD)/libweir.a $(BUILD)/libweir.so.1 "$(ROOT)/lib"
	ln -sf libweir.so.1 "$(ROOT)/lib/libweir.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' .packaging/weir.pc.in > "$(ROOT)/lib/pkgconfig/weir.pc"
	if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ] && command -v ldconfig; then ldconfig; fi

install: $(BUILD)/weir install-library ## everything, under $DESTDIR$PREFIX
	install -d "$(ROOT)/bin" "$(ROOT)/share/man/man1"
	install -m 755 $(BUILD)/weir "$(ROOT)/bin"
	$(BUILD)/weir list manual > "$(ROOT)/share/man/man1/weir.1"
	find configs -type f ! -name '*.mk' ! -name '*.pyc' -exec install -D -m 644 {} "$(ROOT)/share/weir/{}" \;
	chmod +x "$(ROOT)"/share/weir/configs/plugins/*.pl
	find README.md docs/*.md datasets/README.md plots/gallery core/examples core/include -type f \
	    -exec install -D -m 644 {} "$(ROOT)/share/doc/weir/{}" \;

uninstall: ## remove what install put there
	rm -rf "$(ROOT)/include/weir" "$(ROOT)/share/weir" "$(ROOT)/share/doc/weir"
	rm -f "$(ROOT)/bin/weir" "$(ROOT)/share/man/man1/weir.1" "$(ROOT)/lib/pkgconfig/weir.pc" \
	    "$(ROOT)/lib/libweir.a" "$(ROOT)/lib/libweir.so" "$(ROOT)/lib/libweir.so.1"

dist: ## build/weir-VERSION.tar.gz, of the last commit
	mkdir -p $(BUILD)
	git archive --prefix=weir-$(VERSION)/ -o $(BUILD)/weir-$(VERSION).tar.gz \
	    --add-virtual-file="weir-$(VERSION)/.commit:$$(git describe --always)" HEAD

DEB = $(BUILD)/deb
deb: all ## build/weir_VERSION_ARCHITECTURE.deb; needs dpkg-dev
	rm -rf $(DEB) && mkdir -p $(DEB)/debian $(DEB)/root/DEBIAN && touch $(DEB)/debian/control
	$(MAKE) install DESTDIR="$(abspath $(DEB))/root" PREFIX=/usr
	strip $(DEB)/root/usr/bin/weir $(DEB)/root/usr/lib/libweir.so.1
	gzip -9n $(DEB)/root/usr/share/man/man1/weir.1
	depends=$$(cd $(DEB) && dpkg-shlibdeps -O root/usr/bin/weir) && \
	    sed "s/@DEPENDS@/$${depends#*=}/; s/@VERSION@/$(VERSION)/; s/@ARCHITECTURE@/$(ARCHITECTURE)/; \
	         s/@MAINTAINER@/$(MAINTAINER)/" .packaging/control.in > $(DEB)/root/DEBIAN/control
	echo activate-noawait ldconfig > $(DEB)/root/DEBIAN/triggers
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)/weir_$(VERSION)_$(ARCHITECTURE).deb
