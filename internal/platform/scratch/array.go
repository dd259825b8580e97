package scratch

import "unsafe"

// pageBytes is the size of an Array's blocks.
const pageBytes = 1 << 20

// Array is a list of items in scratch memory, which only grows. T is as for a
// Block. The zero value is empty, and it is not safe for concurrent writes.
type Array[T any] struct {
	pages []*Block[T]
	count int
}

func (a *Array[T]) pageItems() int {
	var item T
	return pageBytes / int(unsafe.Sizeof(item))
}

// Len is the number of items.
func (a *Array[T]) Len() int { return a.count }

// At returns an item.
func (a *Array[T]) At(i int) T { return a.pages[i/a.pageItems()].At(i % a.pageItems()) }

// Set replaces an item.
func (a *Array[T]) Set(i int, item T) { a.pages[i/a.pageItems()].Set(i%a.pageItems(), item) }

// Append adds an item at the end.
func (a *Array[T]) Append(item T) {
	switch {
	case a.count == 0:
		// The first page starts small and doubles, since most arrays are tiny.
		a.pages = []*Block[T]{NewBlock[T](8)}
	case a.count%a.pageItems() == 0:
		a.pages = append(a.pages, NewBlock[T](a.pageItems()))
	case a.count == a.pages[0].Len():
		larger := NewBlock[T](min(2*a.count, a.pageItems()))
		a.pages[0].CopyTo(larger.items, 0)
		a.pages[0] = larger
	}
	a.Set(a.count, item)
	a.count++
}
