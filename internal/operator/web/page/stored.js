// What the browser keeps for all its tabs.

function stored(name) {
  const key = `botmux ${location.pathname} ${name}`; // a proxy may serve several daemons under one origin
  return {
    get: () => localStorage.getItem(key),
    set: (value) => localStorage.setItem(key, value),
    forget: () => localStorage.removeItem(key),
  };
}

export const storedToken = stored("token");
export const storedLanguage = stored("language");
