package project

import "github.com/rung/rung/internal/live"

// Network returns the way to the project's models, within the limits in opts.
// It sees the variables of .env as well as the process's.
func (p *Project) Network(opts live.Options) *live.Network {
	opts.Transport, opts.Dir, opts.Environ = p.Invocation.Transport, p.Root, []string{}
	for name, s := range p.env {
		opts.Environ = append(opts.Environ, name+"="+s.value)
	}
	return live.New(opts)
}
