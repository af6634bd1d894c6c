package http

import "internal/frontend"

// In a notebook, where a cell may run again, a pattern of the default mux takes its latest handler.
func (mux *ServeMux) register(pattern string, handler Handler) {
	conflict := mux.registerErr(pattern, handler)
	if conflict != nil && !(mux.mayReplace(handler) && mux.replace(pattern, handler)) {
		panic(conflict)
	}
}

// mayReplace reports whether mux is a notebook's default mux, and handler is not nil.
func (mux *ServeMux) mayReplace(handler Handler) bool {
	f, isFunc := handler.(HandlerFunc)
	return mux == DefaultServeMux && frontend.InNotebook() && handler != nil && !(isFunc && f == nil)
}

// replace sets the handler of the registered pattern, and reports whether there is one.
func (mux *ServeMux) replace(pattern string, handler Handler) (found bool) {
	mux.mu.Lock()
	defer mux.mu.Unlock()
	var visit func(_ string, node *routingNode) bool
	visit = func(_ string, node *routingNode) bool {
		if node == nil {
			return true
		}
		if node.pattern != nil && node.pattern.str == pattern {
			node.handler, found = handler, true
		}
		node.children.eachPair(visit)
		return visit("", node.multiChild) && visit("", node.emptyChild)
	}
	visit("", &mux.tree)
	return found
}
