package main

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"repprof/capture"
	"repprof/decode/profile"
	"repprof/internal/engine"
	"repprof/internal/testenv"
	"repprof/replication"
	"repprof/replication/schema"
)

// The shared projects have no .uproject, so the release must come from the traffic too.
func TestTrafficOfAnImportedProjectIsNamedInFull(t *testing.T) {
	for _, project := range []string{"channeld-4.27", "dungeon-5.5", "vr-4.26", "vr-5.7"} {
		t.Run(project, func(t *testing.T) {
			t.Parallel()
			imported := mustCLI(t, "schema", "import", testenv.Shared(t, "unreal/blueprints/"+project))
			files := []string{schemaFile(t, imported), schemaFile(t, pluginParents(imported))}
			set, err := schema.Load(files...)
			if err != nil {
				t.Fatal(err)
			}
			_, version, _ := strings.Cut(project, "-")
			in, err := set.CompileAs(schema.Release{Engine: version, NetVersion: engine.Parse(version).Release().NetVersion})
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), "game.pcap")
			count, sent := playEveryClass(t, in, path)
			p, _ := analyzed(t, path, "--schema", files[0], "--schema", files[1])
			rows := map[string]int64{}
			for _, c := range p.Costs {
				if c.Inferred || c.Kind == "unattributed" {
					t.Errorf("%+v is not known", c.Key)
				}
				rows[c.Class+"."+c.Name+" "+string(c.Direction)] += c.Bits
			}
			for _, c := range count.Costs {
				if got := rows[c.Class+"."+c.Name+" "+string(profile.Down)]; got != c.Bits {
					t.Errorf("%s.%s has %d bits, and the server sent %d", c.Class, c.Name, got, c.Bits)
				}
			}
			for _, name := range sent {
				if rows[name+" down"]+rows[name+" up"] == 0 {
					t.Errorf("%s has no row", name)
				}
			}
			t.Logf("%d rows, %d of the project's own, read as %s", len(rows), len(sent), p.Engine.Release)
		})
	}
}

// pluginParents is the overlay that the import asks for, where a parent lies in a plugin that is not there.
func pluginParents(imported string) string {
	text := "classes:\n"
	for _, m := range regexp.MustCompile(`(?m)^  (\S+):\n.*\n    unknown_parent: (\w+)`).FindAllStringSubmatch(imported, -1) {
		parent := "Actor"
		if strings.HasSuffix(m[2], "Component") {
			parent = "SceneComponent"
		}
		text += fmt.Sprintf("  %s: {parent: %s}\n", m[1], parent)
	}
	return text
}

// sampleOf returns a value that is not zero, where a type has a simple one.
func sampleOf(t *schema.Type, reference *replication.Object) any {
	switch t.Kind {
	case schema.Bool:
		return true
	case schema.Int, schema.Uint, schema.Float, schema.Enum:
		return 1
	case schema.String, schema.Name, schema.Text:
		return "text"
	case schema.Object:
		return reference
	case schema.Vector, schema.Quantized:
		return replication.Vector{X: 10, Z: -3}
	case schema.Rotator:
		return replication.Rotator{Yaw: 90}
	case schema.Array:
		return []any{sampleOf(t.Elem, reference)}
	case schema.Composite:
		fields := replication.Fields{}
		for _, m := range t.Struct.Members {
			fields[m.Name] = sampleOf(m.Type, reference)
		}
		return fields
	}
	return nil
}

// playEveryClass captures a game that has an object of each of a project's classes, sets
// their own properties and calls their RPCs. It returns the server's count, and those rows.
func playEveryClass(t *testing.T, in *schema.Schema, path string) (_ replication.Count, sent []string) {
	settings := replication.Defaults(in)
	serverAddr, clientAddr := netip.MustParseAddrPort("192.0.2.1:7777"), netip.MustParseAddrPort("192.0.2.2:50000")
	server, client := replication.NewServer(settings), replication.NewClient(settings, serverAddr)
	out, err := capture.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	var now time.Duration
	carry := func(from, to replication.Endpoint, src netip.AddrPort) {
		from.Tick(now)
		from.Drain(func(dst netip.AddrPort, datagram []byte) {
			out.Write(&capture.Datagram{Time: time.Unix(1e9, 0).Add(now), Src: src, Dst: dst, Payload: datagram})
			to.Receive(now, src, datagram)
		})
	}
	run := func(frames int) {
		for range frames {
			carry(client, server, clientAddr)
			carry(server, client, serverAddr)
			now += server.Interval()
		}
	}
	run(10)
	controller, objects := server.Conns()[0].Controller(), map[*schema.Class]*replication.Object{}
	for _, class := range in.Classes {
		if class.Stock || !strings.HasSuffix(class.Name, "_C") {
			continue
		}
		var o *replication.Object
		switch name := strings.TrimSuffix(class.Name, "_C"); {
		case class.Is("Actor"):
			o = server.Spawn(class.Name)
			o.SetOwner(controller)
			o.SetMovement(replication.Movement{Location: replication.Vector{X: 120.5}, Rotation: replication.Rotator{Yaw: 45}})
		case in.Instance(name) == class:
			o = controller.AddComponent(class.Name, name)
		default:
			o = controller.AddSubObject(class.Name)
		}
		for _, h := range class.Handles {
			if value := sampleOf(h.Type, controller); value != nil && strings.HasSuffix(h.Path[0].Member.Source, ".uasset") {
				o.Set(h.Name, value)
				if h.Path[0].Member.Condition == "" {
					sent = append(sent, class.Name+"."+h.Name)
				}
			}
		}
		objects[class] = o
	}
	run(10)
	for _, class := range in.Classes {
		for _, f := range class.Fields {
			o := objects[class]
			if o == nil || f.RPC == nil || !strings.HasSuffix(f.RPC.Source, ".uasset") {
				continue
			}
			if f.RPC.To == schema.ToServer {
				o = client.Object(o.ID())
			}
			var args []any
			for _, param := range f.RPC.Params {
				args = append(args, sampleOf(param.Type, nil))
			}
			o.Call(f.RPC.Name, args...)
			sent = append(sent, class.Name+"."+f.RPC.Name)
		}
	}
	run(10)
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	return server.Count(), sent
}
