// Package lists has the operations on slices that the standard library lacks. Every package may import it.
package lists

// Map returns f of each item. It is never nil, so it is stored as [] when empty.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// Filter returns the items that keep accepts, in a new slice that is never nil.
func Filter[T any](items []T, keep func(T) bool) []T {
	out := []T{}
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// Group gathers the items that share a key, in the order in which keys first appear.
func Group[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// FirstFilled returns the first list that is not empty.
func FirstFilled[T any](choices ...[]T) []T {
	for _, list := range choices {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// Count returns how many items match.
func Count[T any](items []T, match func(T) bool) int {
	n := 0
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// Unique keeps the first of each item that is not the zero value.
func Unique[T comparable](items []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return Filter(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}
