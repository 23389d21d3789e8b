package hiveplan

import "strings"

// node is a line of a plan with the lines nested under it. Every form is
// brought into this shape first. Its methods accept a nil node.
type node struct {
	text string
	kids []*node
}

// outline nests lines by their indentation.
func outline(lines []line) (*node, error) {
	type open struct {
		*node
		indent int
	}
	nodes := make([]node, len(lines))
	stack := []open{{&node{}, -1}}
	for i, l := range lines {
		for stack[len(stack)-1].indent >= l.indent {
			stack = stack[:len(stack)-1]
		}
		if len(stack) > MaxDepth {
			return nil, errTooDeep
		}
		nodes[i].text = l.text
		stack[len(stack)-1].add(&nodes[i])
		stack = append(stack, open{&nodes[i], l.indent})
	}
	return stack[0].node, nil
}

func (n *node) add(kids ...*node) { n.kids = append(n.kids, kids...) }

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.kids
}

func (n *node) is(key string) bool {
	return strings.HasPrefix(n.text, key) && (len(n.text) == len(key) || n.text[len(key)] == ' ')
}

func (n *node) after(key string) string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimPrefix(n.text, key))
}

// child returns the first line directly under n that starts with key.
func (n *node) child(key string) *node {
	for _, kid := range n.all() {
		if kid.is(key) {
			return kid
		}
	}
	return nil
}

func (n *node) value(key string) string { return n.child(key).after(key) }

// find is child at any depth.
func (n *node) find(key string) *node {
	if found := n.child(key); found != nil {
		return found
	}
	for _, kid := range n.all() {
		if found := kid.find(key); found != nil {
			return found
		}
	}
	return nil
}

// walk visits the lines under n, and those under each for which visit is true.
func (n *node) walk(visit func(*node) bool) {
	for _, kid := range n.all() {
		if visit(kid) {
			kid.walk(visit)
		}
	}
}
