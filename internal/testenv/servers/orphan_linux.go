package servers

import "syscall"

// endWithParent keeps a server from outliving a test that is interrupted or times out.
func endWithParent(attributes *syscall.SysProcAttr, signal syscall.Signal) {
	attributes.Pdeathsig = signal
}
