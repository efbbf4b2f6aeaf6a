package capture

import "testing"

func TestAPacketCountsOnceAcrossInterfaces(t *testing.T) {
	sll2 := func(index int, way byte, ip []byte) []byte {
		return join(be16(0x0800), zeros(2), be32(index), be16(1), []byte{way, 6}, zeros(8), ip)
	}
	sll := func(way byte) []byte { return join([]byte{0, way}, zeros(12), be16(0x0800), gameIP4) }
	two := join(little.section(), little.device(1), little.device(101))
	forwarded, another := patched(gameIP4, 8, []byte{63}), ip4With(17, 8, 0, gameUDP)
	pieces := fragments4(gameUDP, 1, 24)
	for name, c := range map[string]struct {
		file              []byte
		datagrams, copies int
	}{
		"two interfaces":     {join(two, little.packet(0, 1, gameEther), little.packet(1, 30, forwarded)), 1, 1},
		"a second apart":     {join(two, little.packet(0, 1, gameEther), little.packet(1, 1e6, gameIP4)), 2, 0},
		"another packet":     {join(two, little.packet(0, 1, gameEther), little.packet(1, 2, another)), 2, 0},
		"sent twice":         {pcapOf(1, gameEther, gameEther), 2, 0},
		"any, across bridge": {pcapOf(276, sll2(2, 0, gameIP4), sll2(3, 4, forwarded)), 1, 1},
		"any, on loopback":   {pcapOf(276, sll2(1, 4, gameIP4), sll2(1, 0, gameIP4)), 1, 1},
		"older any":          {pcapOf(113, sll(0), sll(0), sll(4)), 1, 2},
		"sent twice, seen twice": {pcapOf(276, sll2(2, 0, gameIP4), sll2(2, 0, gameIP4),
			sll2(3, 4, gameIP4), sll2(3, 4, gameIP4)), 2, 2},
		"fragments": {pcapOf(276, sll2(2, 0, pieces[0]), sll2(3, 4, pieces[0]), sll2(2, 0, pieces[1]), sll2(3, 4, pieces[1])), 1, 1},
	} {
		all, stats := readBytes(t, c.file)
		if len(all) != c.datagrams || stats.Duplicates != int64(c.copies) || len(stats.Other) > 0 {
			t.Errorf("%s: %+v, want %d datagrams and %d copies", name, stats, c.datagrams, c.copies)
		}
	}
}
