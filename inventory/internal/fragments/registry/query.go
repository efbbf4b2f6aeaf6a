package registry

import (
	"fmt"
	"slices"

	"repprof/inventory/internal/fragments/catalog"
)

// A View is a fragment as the game sees it, wherever it is stored.
type View struct {
	catalog.Fragment
	Source catalog.Storage
}

// Mutable reports whether SetRuntime can change the fragment.
func (v View) Mutable() bool { return v.Source == catalog.Runtime }

// Runtime returns an item's own record of a kind.
func (r *Registry) Runtime(h Handle, k catalog.Kind) (catalog.Fragment, bool) {
	records := r.AllRuntime(h)
	if i := catalog.Index(records, k); i >= 0 {
		return records[i], true
	}
	return catalog.Fragment{}, false
}

// AllRuntime lists an item's records. The caller must not change the list.
func (r *Registry) AllRuntime(h Handle) []catalog.Fragment {
	n, _ := r.Find(h)
	return n.Fragments
}

// Static returns a fragment that stays on the item's definition.
func (r *Registry) Static(h Handle, k catalog.Kind) (catalog.Fragment, bool) {
	if d := r.Definition(h); d != nil {
		return d.Fragment(catalog.Static, k)
	}
	return catalog.Fragment{}, false
}

// AllStatic lists an item's static fragments. The caller must not change the list.
func (r *Registry) AllStatic(h Handle) []catalog.Fragment {
	if d := r.Definition(h); d != nil {
		return d.Fragments(catalog.Static)
	}
	return nil
}

// Effective returns an item's fragment of a kind, runtime or static. It does not allocate.
func (r *Registry) Effective(h Handle, k catalog.Kind) (View, bool) {
	if f, ok := r.Runtime(h, k); ok {
		return View{f, catalog.Runtime}, true
	}
	if f, ok := r.Static(h, k); ok {
		return View{f, catalog.Static}, true
	}
	return View{}, false
}

// AppendEffective appends all of an item's fragments, the runtime ones first.
// It does not allocate if views has room for catalog.Kinds more.
func (r *Registry) AppendEffective(views []View, h Handle) []View {
	records := r.AllRuntime(h)
	for _, f := range records {
		views = append(views, View{f, catalog.Runtime})
	}
	for _, f := range r.AllStatic(h) {
		if catalog.Index(records, f.Kind) < 0 {
			views = append(views, View{f, catalog.Static})
		}
	}
	return views
}

// Definition returns nil if the handle is stale, or the item's inventory cannot resolve it.
func (r *Registry) Definition(h Handle) *catalog.Definition {
	if e := r.items[h]; e != nil {
		return r.Resolve(e.Definition, r.Around(e.Parent))
	}
	return nil
}

// SetRuntime changes a record that the item has.
func (r *Registry) SetRuntime(h Handle, f catalog.Fragment) error {
	e := r.items[h]
	if e == nil {
		return fmt.Errorf("item %v: %w", h, ErrStale)
	}
	if err := f.Check(); err != nil {
		return fmt.Errorf("item %v: %w", h, err)
	}
	i := catalog.Index(e.Fragments, f.Kind)
	if i < 0 {
		return fmt.Errorf("item %v: %v is %w", h, f.Kind, ErrNotRuntime)
	}
	e.Fragments = slices.Clone(e.Fragments)
	e.Fragments[i] = f
	return nil
}

// SetRecords replaces all of an item's records. It ignores a stale handle.
func (r *Registry) SetRecords(h Handle, records []catalog.Fragment) {
	if e := r.items[h]; e != nil {
		e.setRecords(records)
	}
}

func (e *entry) setRecords(records []catalog.Fragment) {
	e.Fragments = append([]catalog.Fragment(nil), records...)
	catalog.Sort(e.Fragments)
}
