package capture

import (
	"bytes"
	"maps"
	"reflect"
	"testing"

	"repprof/capture/internal/dissect"
)

type framing struct {
	link  uint32
	frame []byte
}

var (
	snapIP4  = join([]byte(snapPrefix), be16(0x0800), gameIP4)
	wifiData = join([]byte{0x88, 1}, zeros(24), snapIP4)
	vxlan    = join([]byte{8}, zeros(7), gameEther)
)

func overUDP(port int, payload []byte) []byte { return ether(0x0800, ip4(17, udpTo(port, payload))) }
func overGRE(parts ...[]byte) []byte          { return ether(0x0800, ip4(47, join(parts...))) }

func patched(b []byte, at int, with []byte) []byte {
	b = bytes.Clone(b)
	copy(b[at:], with)
	return b
}

// framings each hold the game's datagram.
var framings = map[string]framing{
	"ethernet":          {1, gameEther},
	"ethernet IPv6":     {1, ether(0x86dd, gameIP6)},
	"padding":           {1, join(gameEther, zeros(9))},
	"check sequence":    {0x24000001, join(gameEther, []byte{1, 2, 3, 4})},
	"LLC":               {1, ether(len(snapIP4), snapIP4)},
	"VLAN":              {1, ether(0x8100, join(be16(5), be16(0x0800), gameIP4))},
	"QinQ 88a8":         {1, ether(0x88a8, join(be16(5), be16(0x8100), be16(6), be16(0x86dd), gameIP6))},
	"QinQ 9100":         {1, ether(0x9100, join(be16(5), be16(0x8100), be16(6), be16(0x0800), gameIP4))},
	"MPLS":              {1, ether(0x8847, join(be32(0x1040), be32(0x2140), gameIP4))},
	"PPPoE":             {1, ether(0x8864, join([]byte{0x11, 0}, zeros(4), be16(0x21), gameIP4))},
	"pktmon VPN":        {1, gameIP4},
	"pktmon Wi-Fi":      {1, wifiData},
	"null":              {0, join(le32(2), gameIP4)},
	"null, big-endian":  {0, join(be32(2), gameIP4)},
	"null, Windows v6":  {0, join(le32(24), gameIP6)},
	"null, macOS v6":    {0, join(le32(30), gameIP6)},
	"loop":              {108, join(be32(2), gameIP4)},
	"raw 12":            {12, gameIP4},
	"raw 14":            {14, gameIP6},
	"raw 101":           {101, gameIP6},
	"raw 228":           {228, gameIP4},
	"raw 229":           {229, gameIP6},
	"PPP":               {9, join([]byte{0xff, 3}, be16(0x57), gameIP6)},
	"Cisco HDLC":        {104, join([]byte{0x0f, 0}, be16(0x0800), gameIP4)},
	"SLL":               {113, join(zeros(14), be16(0x0800), gameIP4)},
	"SLL with VLAN":     {113, join(zeros(14), be16(0x8100), be16(5), be16(0x0800), gameIP4)},
	"SLL2":              {276, join(be16(0x86dd), zeros(18), gameIP6)},
	"pktap":             {258, join(le32(108), le32(1), le32(1), zeros(96), gameEther)},
	"pktap 149, null":   {149, join(le32(156), le32(1), le32(0), zeros(144), le32(2), gameIP4)},
	"NFLOG":             {239, join([]byte{2, 0, 0, 0}, le16(5), le16(10), zeros(4), le16(4+len(gameIP4)), le16(9), gameIP4)},
	"NFLOG, big-endian": {239, join([]byte{10, 0, 0, 0}, be16(8), be16(1), zeros(4), be16(4+len(gameIP6)), be16(9), gameIP6)},
	"Wi-Fi":             {105, wifiData},
	"radiotap":          {127, join(zeros(2), le16(12), zeros(8), wifiData)},
	"PPI":               {192, join(zeros(2), le16(8), le32(1), gameEther)},
	"IP length 0":       {101, join(patched(gameIP4, 2, zeros(2)), zeros(6))},
	"IPv6 length 0":     {101, patched(gameIP6, 4, zeros(2))},
	"IP options":        {101, patched(ip4(17, join([]byte{1, 1, 1, 0}, gameUDP)), 0, []byte{0x46})},
	"IPv6 extensions":   {101, ip6(0, join([]byte{43, 0}, zeros(6), []byte{60, 2, 4}, zeros(21), []byte{51, 0}, zeros(6), []byte{17, 4}, zeros(22), gameUDP))},
	"atomic fragment":   {101, ip6(44, join([]byte{17, 0}, zeros(6), gameUDP))},
	"IP in IP":          {101, ip4(4, gameIP4)},
	"6in4":              {101, ip4(41, gameIP6)},
	"GRE":               {1, overGRE([]byte{0x20, 0}, be16(0x0800), zeros(4), gameIP4)},
	"ERSPAN II":         {1, overGRE([]byte{0x10, 0}, be16(0x88be), zeros(12), gameEther)},
	"ERSPAN III":        {1, overGRE([]byte{0x10, 0}, be16(0x22eb), zeros(16), gameEther)},
	"VXLAN 4789":        {1, overUDP(4789, vxlan)},
	"VXLAN 8472":        {1, overUDP(8472, vxlan)},
	"VXLAN-GPE":         {1, overUDP(4790, join([]byte{0x0c, 0, 0, 1}, zeros(4), gameIP4))},
	"Geneve":            {1, overUDP(6081, join([]byte{2, 0}, be16(0x6558), zeros(12), gameEther))},
	"Geneve, bare IP":   {1, overUDP(6081, join(zeros(2), be16(0x0800), zeros(4), gameIP4))},
	"VXLAN in VXLAN":    {1, overUDP(4789, join(vxlan[:8], overUDP(8472, vxlan)))},
}

func TestEveryFraming(t *testing.T) {
	for name, f := range framings {
		t.Run(name, func(t *testing.T) { onlyGame(t, pcapOf(f.link, f.frame)) })
	}
}

func TestTransportIsTheInnerHeaders(t *testing.T) {
	for name, want := range map[string]int{"ethernet": 28, "VXLAN 4789": 28, "6in4": 48, "IP options": 32, "IPv6 extensions": 112} {
		if got := onlyGame(t, pcapOf(framings[name].link, framings[name].frame)).Transport; got != want {
			t.Errorf("%s: %d bytes, want %d", name, got, want)
		}
	}
}

// However short the snap length, a datagram is left aside or says what it lacks.
func TestEveryFramingCutAtEveryLength(t *testing.T) {
	for name, f := range framings {
		for size := range len(f.frame) {
			record := join(little.words(1, 0, uint32(size), uint32(len(f.frame))), f.frame[:size])
			all, stats := readBytes(t, join(pcapOf(f.link), record))
			switch {
			case len(all) == 0 && len(stats.Other) == 1:
			case len(all) == 1 && all[0].Dst.Port() != 7777 && all[0].Missing > 0: // a tunnel, cut before it shows as one
			case len(all) == 1 && bytes.HasPrefix(game, all[0].Payload) && len(all[0].Payload)+all[0].Missing == len(game):
			default:
				t.Fatalf("%s, cut to %d: %+v with %+v", name, size, all, stats)
			}
		}
	}
}

func TestAPortSaysNothingOfTheProtocol(t *testing.T) {
	for _, port := range []int{53, 2152, 3784, 4789, 4790, 5060, 6081, 6343, 8472} {
		for _, payload := range [][]byte{game, join([]byte{8}, zeros(7), game), nil} {
			if all, _ := readBytes(t, pcapOf(1, overUDP(port, payload))); len(all) != 1 || !bytes.Equal(all[0].Payload, payload) {
				t.Errorf("port %d: %+v", port, all)
			}
		}
	}
}

func TestOtherTrafficIsCounted(t *testing.T) {
	nested := gameIP4
	for range dissect.MaxTunnels + 1 {
		nested = ip4(4, nested)
	}
	all, stats := readBytes(t, pcapOf(1,
		ether(0x0806, zeros(28)), ether(0x0800, ip4(6, zeros(20))), ether(0x86dd, ip6(6, zeros(20))),
		ether(0x0800, ip4(1, join([]byte{3, 3}, zeros(6), gameIP4))), // an error that quotes the game
		ether(0x0800, ip4(17, patched(gameUDP, 4, be16(900)))), ether(0x0800, nested), gameEther))
	want := map[string]int64{"ARP": 1, "TCP": 2, "ICMP": 1, "malformed headers": 1, "tunnels nested too deep": 1}
	if len(all) != 1 || all[0].Frame != 7 || stats.Frames != 7 || !maps.Equal(stats.Other, want) {
		t.Errorf("%+v with %+v", all, stats)
	}
}

func TestKindsOfOtherTrafficAreBounded(t *testing.T) {
	var frames [][]byte
	for proto := 140; proto < 250; proto++ {
		frames = append(frames, ip4(byte(proto), zeros(8)))
	}
	if _, stats := readBytes(t, pcapOf(101, frames...)); len(stats.Other) != dissect.MaxKinds+1 || stats.Other["other"] != 110-dissect.MaxKinds {
		t.Errorf("%v", stats.Other)
	}
}

func TestOffloadIsNoticed(t *testing.T) {
	_, stats := readBytes(t, pcapOf(1, overUDP(7777, zeros(1472)), overUDP(7777, zeros(1473))))
	if stats.Oversized != 1 {
		t.Errorf("%d oversized", stats.Oversized)
	}
}

func FuzzFrames(f *testing.F) {
	for _, seed := range framings {
		f.Add(uint16(seed.link), seed.frame, seed.frame)
	}
	for _, pieces := range [][][]byte{fragments4(gameUDP, 1, 24), fragments6(gameUDP, 1, 24)} {
		f.Add(uint16(101), pieces[0], pieces[1])
	}
	f.Fuzz(func(t *testing.T, link uint16, first, second []byte) {
		all, stats, err := tryBytes(pcapOf(uint32(link), first, second))
		if err == nil && int64(len(all)) != stats.Datagrams {
			t.Fatalf("%d datagrams with %+v", len(all), stats)
		}
		// A short pcapng file never takes the short cut, and must give the same.
		short, _, _ := tryBytes(pcapOf(uint32(link), first))
		long, _, _ := tryBytes(join(little.section(), little.device(int(link)), little.packet(0, 1e6, first)))
		if !reflect.DeepEqual(short, long) {
			t.Fatalf("%+v from pcap, %+v from pcapng", short, long)
		}
		for _, d := range all {
			if !d.Src.IsValid() || !d.Dst.IsValid() || d.Missing < 0 || d.Transport < 28 {
				t.Fatalf("%+v", d)
			}
		}
	})
}
