package schema

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

func stockAt(t *testing.T, release string) *Schema { return compile(t, 0, "engine: "+release) }

func TestStockTotals(t *testing.T) {
	classes := []string{"Character", "PlayerController", "GameStateBase", "SceneComponent", "AbilitySystemComponent", "PawnMovementComponent", "WorldSettings"}
	want := map[string]string{ // handles/fields, with ? where assumed
		"4.25": "45/38 19/88 19/14 15/15 20/50 2/2 20/15",
		"4.26": "45/40 19/88 19/14 15/15 20/50 2/2 20/15",
		"4.27": "45/40 19/88 19/14 15/15 20/50 2/2 20/15",
		"5.0":  "45/40 19/95? 19/14 16?/16? 21?/51? 2/2 20/15",
		"5.1":  "45/40 20/98 19/14 17/17 17?/51? 2/2 20/15",
		"5.2":  "46/40 20/98 20/15 17/17 17/51 2/2 20/15",
		"5.3":  "47/41 20/97 20/15 17/17 17/51 2/4 21/16",
		"5.4":  "47/41 20/98 20/15 17/17 17/51 2/4 21/16",
		"5.5":  "47/41 19/97 20/15 17/17 17/51 2/4 21/16",
		"5.6":  "48/42 19/93 20/15 17/17 17/51 2/4 21/16",
		"5.7":  "48/42 19/93 19/14 17/17 18/52 2/4 21/16",
		"5.8":  "50?/42 19/93 19/14 17/17 18/52 2/4 21/16",
	}
	mark := map[bool]string{true: "?"}
	for _, r := range Releases() {
		s := stockAt(t, r.Engine)
		var got []string
		for _, name := range classes {
			k := s.Class(name)
			got = append(got, strconv.Itoa(len(k.Handles))+mark[k.HandlesAssumed]+"/"+strconv.Itoa(len(k.Fields))+mark[k.FieldsAssumed])
		}
		if strings.Join(got, " ") != want[r.Engine] {
			t.Errorf("%s:\n got %s\nwant %s", r.Engine, strings.Join(got, " "), want[r.Engine])
		}
	}
}

// eachCell calls f for every release of every cell of the table whose first heading is given.
func eachCell(t *testing.T, page, heading string, f func(s *Schema, row []string, cell string)) {
	t.Helper()
	start := "| " + heading + " | "
	_, table, _ := strings.Cut(page, "\n"+start)
	table, _, _ = strings.Cut(start+table, "\n\n")
	var rows [][]string
	for line := range strings.Lines(table) {
		cells := strings.Split(strings.ReplaceAll(line, "*", ""), "|")[1:]
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		rows = append(rows, cells)
	}
	releases, cells := Releases(), 0
	place := func(name string) int {
		return slices.IndexFunc(releases, func(r Release) bool { return r.Engine == name })
	}
	for column, title := range rows[0] {
		title, _, _ = strings.Cut(title, " ")
		ends := strings.Split(title, "-")
		if place(ends[0]) < 0 {
			continue
		}
		for _, r := range releases[place(ends[0]) : place(ends[len(ends)-1])+1] {
			s := stockAt(t, r.Engine)
			for _, row := range rows[2:] {
				f(s, row, row[column])
				cells++
			}
		}
	}
	if cells == 0 {
		t.Fatalf("there is no table of %s", heading)
	}
}

// handlesOf spells the handles of a property or member as the tables do: "7", "9-10" or "-".
func handlesOf(k *Class, name string) string {
	var numbers []string
	for i, h := range k.Handles {
		if h.Name == name || h.Name == "ReplicatedBasedMovement."+name || strings.HasPrefix(h.Name, name+".") {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if len(numbers) == 1 {
		return numbers[0]
	}
	if len(numbers) == 0 {
		return "-"
	}
	return numbers[0] + "-" + numbers[len(numbers)-1]
}

func TestStockAgreesWithEveryCellOfTheTables(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "unreal/stock-classes.md"))
	if err != nil {
		t.Fatal(err)
	}
	for heading, class := range map[string]string{"Member": "Character", "Property": "AbilitySystemComponent"} {
		eachCell(t, string(data), heading, func(s *Schema, row []string, want string) {
			name, _, _ := strings.Cut(strings.TrimPrefix(row[0], "based movement: "), " ")
			if got := handlesOf(s.Class(class), name); got != want {
				t.Errorf("%s: %s.%s has handles %s, want %s", s.Engine, class, name, got, want)
			}
		})
	}
	eachCell(t, string(data), "RPC | Reliable", func(s *Schema, row []string, want string) {
		fields, got := s.Class("PlayerController").Fields, "-"
		for i, f := range fields {
			if f.RPC != nil && f.RPC.Name == row[0] {
				got = strconv.Itoa(i)
				if *f.RPC.Reliable != (row[1] == "yes") || f.RPC.Whole {
					t.Errorf("%s: %s is reliable: %v, lacks parameters: %v", s.Engine, row[0], *f.RPC.Reliable, f.RPC.Whole)
				}
			}
		}
		if row[0] == "Field total" {
			got = strconv.Itoa(len(fields))
		}
		if got != want {
			t.Errorf("%s: %s is field %s, want %s", s.Engine, row[0], got, want)
		}
	})
}
