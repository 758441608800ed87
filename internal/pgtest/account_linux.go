package pgtest

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// handOver returns how to run the server's programs: ending with the test's process and, since
// PostgreSQL refuses to run as root, then as the postgres user, who is given the paths.
func handOver(paths ...string) (*syscall.SysProcAttr, error) {
	account := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return account, nil
	}
	postgres, err := user.Lookup("postgres")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(postgres.Uid)
	gid, gidErr := strconv.Atoi(postgres.Gid)
	account.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	err = errors.Join(uidErr, gidErr)
	for _, path := range paths {
		err = errors.Join(err, os.Chown(path, uid, gid))
	}
	return account, err
}
