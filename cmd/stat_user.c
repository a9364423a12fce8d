/* Reads the account files itself: getpwnam loads plug-ins, which can crash a static build. */
#include "stat_user.h"

#include <grp.h>
#include <pwd.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

static bool parse_id(const char *text, unsigned int *id)
{
	int64_t number = 0;
	AUTO_ERROR struct error *err = parse_integer(text ?: "", 0, UINT32_MAX - 1, &number);

	*id = (unsigned int)number;
	return !err;
}

/* By name, or with a NULL name by the identity's uid. */
static bool find_account(const char *name, struct identity *identity)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd *account = NULL;

	while (file && (account = fgetpwent(file)))
		if (name ? text_equal(account->pw_name, name) : account->pw_uid == identity->uid)
			break;
	if (account)
		*identity = (struct identity){.uid = account->pw_uid,
					      .gid = account->pw_gid,
					      .name = xstrdup(account->pw_name),
					      .home = xstrdup(account->pw_dir ?: "/")};
	if (file)
		fclose(file);
	return account;
}

static void add_groups(struct identity *identity)
{
	FILE *file = identity->name ? fopen("/etc/group", "re") : NULL;

	*ARRAY_PUSH(identity->groups, identity->group_count) = identity->gid;
	for (struct group *group; file && (group = fgetgrent(file));)
		for (char **member = group->gr_mem; *member; member++)
			if (text_equal(*member, identity->name) && group->gr_gid != identity->gid)
				*ARRAY_PUSH(identity->groups, identity->group_count) =
					group->gr_gid;
	if (file)
		fclose(file);
}

static bool find_by_number(const char *text, struct identity *identity)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *group = copy;

	if (!parse_id(strsep(&group, ":"), &identity->uid))
		return false;
	identity->gid = identity->uid;
	find_account(NULL, identity);
	return !group || parse_id(group, &identity->gid);
}

/* sudo has looked up its caller, who may be in a directory service and not in the files. */
static bool find_sudo_caller(const char *name, struct identity *identity)
{
	if (!text_equal(name, getenv("SUDO_USER") ?: "") ||
	    !parse_id(getenv("SUDO_UID"), &identity->uid) ||
	    !parse_id(getenv("SUDO_GID"), &identity->gid))
		return false;
	identity->name = xstrdup(name);
	return true;
}

struct error *identity_find(const char *text, struct identity *out)
{
	if (!find_account(text, out) && !find_by_number(text, out) && !find_sudo_caller(text, out))
		return error_remedy(error_new("--user: '%s' is not in /etc/passwd", text),
				    "give the ids instead, as in --user 1000:1000");
	if (geteuid() != 0)
		return error_remedy(error_new("--user needs root"),
				    "run: sudo cpudwell stat --user \"$USER\" ...");
	add_groups(out);
	return NULL;
}

void identity_deinit(struct identity *identity)
{
	free(identity->groups);
	free(identity->name);
	free(identity->home);
}
