package program

import (
	"os"
	"strings"
	"testing"
)

func TestAdviceForEachSystem(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("ProgramFiles", t.TempDir())
	if _, err := find("", "windows"); err == nil || !strings.Contains(err.Error(), "Npcap") || !strings.Contains(err.Error(), "--listen") {
		t.Errorf("without a program: %v", err)
	}
	self, _ := os.Executable()
	for system, want := range map[string]string{"windows": "administrator", "darwin": "ChmodBPF", "linux": "setcap cap_net_raw+ep \"" + self} {
		if err := NoRight("lo", system, ""); !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--listen") {
			t.Errorf("on %s: %v", system, err)
		}
	}
}

func TestInterfaceNamesOnOtherSystems(t *testing.T) {
	for system, want := range map[string]string{"windows": `-i \Device\NPF_Loopback`, "darwin": "-i lo0"} {
		if got := strings.Join(arguments("Dumpcap.exe", Options{Name: "lo"}, system), " "); !strings.HasSuffix(got, want) {
			t.Errorf("on %s: %s", system, got)
		}
	}
	list := "1. \\Device\\NPF_{0A} (Ethernet 2)\r\n2. \\Device\\NPF_Loopback (Adapter for loopback traffic capture)\r\n"
	if got := strings.Join(everyInterface(list), " "); got != `\Device\NPF_{0A} \Device\NPF_Loopback` {
		t.Errorf("any is %s", got)
	}
}
