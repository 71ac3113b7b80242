#!/usr/bin/env perl
# Exponential smoothing in a language that weir knows nothing of: docs/protocol.md is all it takes.
use strict;
use warnings;
use JSON::PP;

binmode STDIN;
binmode STDOUT;
$| = 1;
sub reply { my ($verb, $number, $body) = @_; print pack('a4 V Q<', $verb, $number, length $body), $body }

reply('weir', 1, '[{"family": "method", "name": "smooth_pl", "help": "exponential smoothing",
                    "params": [{"name": "weight", "default": 0.3, "min": 0, "max": 1}]}]');
my %states;
while (read(STDIN, my $head, 16)) {
    my ($verb, $number, $length) = unpack 'a4 V Q<', $head;
    read(STDIN, my $body, $length);
    if ($verb eq 'free') {
        delete $states{$number};
    } elsif ($verb eq 'make') {
        $states{$number} = decode_json $body;
        reply('okay', $number, '');
    } elsif ($verb eq 'wind') {
        my ($state, $index, $start, @raw) = ($states{$number}, unpack 'd<*', $body);
        my $levels = $state->{levels} //= [@raw[0 .. $state->{series} - 1]];
        $levels->[$_] += $state->{params}{weight} * ($raw[$_] - $levels->[$_]) for 0 .. $#$levels;
        reply('okay', $number, pack 'd<*', @$levels);
    } else {
        reply('okay', $number, '');
    }
}
