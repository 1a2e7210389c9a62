package report

import "slices"

// groups splits list by key, in the order of first appearance.
func groups[T any](list []T, key func(T) string) (keys []string, members map[string][]T) {
	members = map[string][]T{}
	for _, item := range list {
		k := key(item)
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], item)
	}
	return keys, members
}

func appendNew(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
