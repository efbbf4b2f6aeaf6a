package registry

import (
	"fmt"
	"slices"
)

// A View is a fragment as the game sees it, wherever it is stored.
type View struct {
	Fragment
	Source Storage
}

// Mutable reports whether SetRuntime can change the fragment.
func (v View) Mutable() bool { return v.Source == Runtime }

// Runtime returns an item's own record of a kind.
func (r *Registry) Runtime(h Handle, k FragmentKind) (Fragment, bool) {
	records := r.AllRuntime(h)
	if i := IndexFragment(records, k); i >= 0 {
		return records[i], true
	}
	return Fragment{}, false
}

// AllRuntime lists an item's records. The caller must not change the list.
func (r *Registry) AllRuntime(h Handle) []Fragment {
	n, _ := r.Find(h)
	return n.Fragments
}

// Static returns a fragment that stays on the item's definition.
func (r *Registry) Static(h Handle, k FragmentKind) (Fragment, bool) {
	if d := r.Definition(h); d != nil {
		return d.Fragment(Static, k)
	}
	return Fragment{}, false
}

// AllStatic lists an item's static fragments. The caller must not change the list.
func (r *Registry) AllStatic(h Handle) []Fragment {
	if d := r.Definition(h); d != nil {
		return d.Fragments(Static)
	}
	return nil
}

// Effective returns an item's fragment of a kind, runtime or static. It does not allocate.
func (r *Registry) Effective(h Handle, k FragmentKind) (View, bool) {
	if f, ok := r.Runtime(h, k); ok {
		return View{f, Runtime}, true
	}
	if f, ok := r.Static(h, k); ok {
		return View{f, Static}, true
	}
	return View{}, false
}

// AppendEffective appends all of an item's fragments, the runtime ones first.
// It does not allocate if views has room for Kinds more.
func (r *Registry) AppendEffective(views []View, h Handle) []View {
	records := r.AllRuntime(h)
	for _, f := range records {
		views = append(views, View{f, Runtime})
	}
	for _, f := range r.AllStatic(h) {
		if IndexFragment(records, f.Kind) < 0 {
			views = append(views, View{f, Static})
		}
	}
	return views
}

// Definition returns nil if the handle is stale, or the item's inventory cannot resolve it.
func (r *Registry) Definition(h Handle) *Definition {
	if e := r.items[h]; e != nil {
		return r.Resolve(e.Definition, r.Around(e.Parent))
	}
	return nil
}

// SetRuntime changes a record that the item has.
func (r *Registry) SetRuntime(h Handle, f Fragment) error {
	e := r.items[h]
	if e == nil {
		return fmt.Errorf("item %v: %w", h, ErrStale)
	}
	if err := f.Check(); err != nil {
		return fmt.Errorf("item %v: %w", h, err)
	}
	i := IndexFragment(e.Fragments, f.Kind)
	if i < 0 {
		return fmt.Errorf("item %v: %v is %w", h, f.Kind, ErrNotRuntime)
	}
	e.Fragments = slices.Clone(e.Fragments)
	e.Fragments[i] = f
	return nil
}

// SetRecords replaces all of an item's records. It ignores a stale handle.
func (r *Registry) SetRecords(h Handle, records []Fragment) {
	if e := r.items[h]; e != nil {
		e.setRecords(records)
	}
}

func (e *entry) setRecords(records []Fragment) {
	e.Fragments = append([]Fragment(nil), records...)
	SortFragments(e.Fragments)
}
