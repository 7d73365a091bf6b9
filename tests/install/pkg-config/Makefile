PKG_CONFIG ?= pkg-config

user: user.c
	$(CC) $(CFLAGS) $(LDFLAGS) user.c $$($(PKG_CONFIG) --cflags --libs ambi) -lm -o $@

user-cxx: user.cc
	$(CXX) -std=c++11 -Wall -Wextra -Wpedantic -Wshadow -Werror $(CXXFLAGS) $(LDFLAGS) user.cc \
		$$($(PKG_CONFIG) --cflags --libs ambi) -o $@
