package schemas

import "testing"

func TestEveryMapCompiles(t *testing.T) {
	for _, name := range Maps() {
		if Compile(name).Class("InventoryCharacter") == nil {
			t.Errorf("%s has no pawn", name)
		}
	}
}

func TestOtherMapsHaveNoSchema(t *testing.T) {
	for _, name := range []string{"", Folder, "V1/Match", Folder + "V0/Match", "/Game/Maps/Entry"} {
		if Of(name) != nil {
			t.Errorf("%q has a schema", name)
		}
	}
}
