package jobs

import (
	"slices"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

func (d *definition) grantRoles(c *plan.GrantRole) error {
	for _, name := range c.Roles {
		group, err := d.toAdminister(name)
		if err != nil {
			return err
		}
		for _, name := range c.Members {
			member, err := d.role(name)
			if err != nil {
				return err
			}
			if c.Revoke {
				d.leave(member, group, c.Admin)
			} else if err := d.join(member, group, c.Admin); err != nil {
				return err
			}
		}
	}
	return nil
}

// toAdminister returns a role whose members the user may choose.
func (d *definition) toAdminister(name string) (*catalog.Role, error) {
	group, err := d.role(name)
	switch {
	case err != nil:
		return nil, err
	case group.Superuser:
		return group, d.manages("alter", true)
	case !d.rights.Administers(group.ID) && !d.rights.Role.CreateRole:
		return nil, denied("must have admin option on role %q", name)
	}
	return group, nil
}

func (d *definition) join(member, group *catalog.Role, admin bool) error {
	joined := catalog.Membership{Role: group.ID, Grantor: d.actor(), Admin: admin}
	switch i := member.Membership(group.ID); {
	case group.ID == catalog.DatabaseOwner || member.ID == catalog.DatabaseOwner:
		return pgerr.New(pgerr.InvalidGrantOperation, `role "pg_database_owner" cannot have explicit members, or be one`)
	case d.Rights(group.ID).IsMember(member.ID):
		return pgerr.New(pgerr.InvalidGrantOperation, "role %q is a member of role %q", group.Name, member.Name)
	case i < 0:
		member.MemberOf = append(member.MemberOf, joined)
	case admin && !member.MemberOf[i].Admin:
		member.MemberOf[i] = joined
	default:
		d.notices = append(d.notices, pgerr.Note(pgerr.New(pgerr.SuccessfulCompletion, "role %q is already a member of role %q", member.Name, group.Name)))
		return nil
	}
	d.PutRole(member)
	return nil
}

func (d *definition) leave(member, group *catalog.Role, adminOnly bool) {
	switch i := member.Membership(group.ID); {
	case i < 0:
		d.warn(pgerr.GeneralWarning, "role %q is not a member of role %q", member.Name, group.Name)
		return
	case adminOnly:
		member.MemberOf[i].Admin = false
	default:
		member.MemberOf = slices.Delete(member.MemberOf, i, i+1)
	}
	d.PutRole(member)
}
